"""A crawl that only reads, checks each link that it meets, and then looks into the domains that failed."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Hint
from addon.protocol.policy import Policy
from addon.scope.rules import Scope
from dedup import Request
from dedup.urls import host_of
from explorer.auth.session import Session
from explorer.engine.crawl import Crawl
from explorer.engine.fetch import Fetch
from explorer.engine.worker import Worker
from explorer.errors import UserError
from explorer.frontier.link_filter import patterns
from explorer.http.cookies import Cookies
from explorer.links.checker import Checker
from explorer.links.frontier import AuditFrontier
from explorer.links.link_store import Link
from explorer.links.names import Names
from explorer.links.verdicts import PAGE_TEXT
from explorer.settings import Settings, Texts
from explorer.tasks.task import Result, Scheduler, Task


class AuditSettings(Settings, frozen=True):
    def policy(self, origins: Texts, marker: str) -> Policy:
        policy = super().policy(origins, marker)
        return replace(policy, external=not self.no_foreign, repeat_hints=True, page_text=PAGE_TEXT)


class _PageFetch(Fetch):
    page: Exchange

    async def _send(self, request: Request, cause: Cause, *, document: bool = True) -> Exchange:
        self.page = await super()._send(request, cause, document=document)
        return self.page


class _AuditWorker(Worker):
    checker: Checker
    frontier: AuditFrontier

    def __init__(self, settings: Settings, cookies: Cookies, marker: str, names: Names) -> None:
        super().__init__(settings, cookies, marker)
        self._names = names

    async def arm(
        self, scheduler: Scheduler, policy: Policy, make_session: Callable[..., Session] = Session
    ) -> None:
        assert isinstance(scheduler, AuditFrontier)
        await super().arm(scheduler, policy, make_session)
        self.frontier = scheduler
        self.checker = Checker(self.kit, scheduler.links.answers, self._names)

    async def _fetch(self, task: Task) -> Result:
        with self.kit.traffic.watch(task) as watch:
            fetch = _PageFetch(self.kit, task, watch)
            result = await fetch.run()
        page = fetch.page
        answer = await self.checker.judge(page)
        if page.status != 500:  # the crawl tries other failures again itself; the checker does this one
            self.frontier.links.note_answer(task.url.partition("#")[0], answer)
        result.needs_tab &= answer.verdict == "ok"
        if answer.verdict == "ok" and not answer.location:
            self.frontier.take_links(task, (*page.found.hints, *_searches(page)), page.url)
        if result.needs_tab:
            self.frontier.rendering.note_scripts(task.url, page.found.scripts)
            if not page.found.hints:  # a large page's come late, and must not pass for the work of script
                await self.proxy.flush(hints=True)
        return result


def _searches(page: Exchange) -> list[Hint]:
    buttons = (button for form in page.found.forms for button in form.buttons if button.method == "GET")
    return [Hint(each.action, "form", control=each.control) for each in buttons if each.action != page.url]


class Audit(Crawl):
    frontier: AuditFrontier

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._names = Names(settings.resolver)
        patterns((*settings.allow_link, *settings.block_link))  # a bad one is named before anything starts

    def _new_frontier(self) -> AuditFrontier:
        return AuditFrontier(self.settings, Scope(self._policy), self.checkpoint, self._script)

    def _new_worker(self) -> Worker:
        return _AuditWorker(self.settings, self._cookies, self._policy.marker, self._names)

    async def _drain(self, worker: Worker) -> None:
        assert isinstance(worker, _AuditWorker)
        links = self.frontier.links

        async def check(link: Link) -> None:
            links.settle(link.url, *await worker.checker.check(link.url, link.kind))

        def start_check(link: Link) -> None:
            if not self.frontier.crawls(link.url, link.kind):
                checks.create_task(check(link))

        try:
            async with asyncio.TaskGroup() as checks:
                links.on_link = start_check
                try:
                    for link in links.unchecked():
                        start_check(link)
                    await super()._drain(worker)
                finally:
                    links.on_link = lambda _: None
        except* UserError as errors:
            raise errors.exceptions[0] from None
        # Own pages that redirect, that failed, or that a limit kept the crawl from.
        await asyncio.gather(*map(check, links.unchecked()))
        links.write()
        if not self.settings.no_foreign:
            from explorer.links.domains import audit_domains  # whoisit is slow to import

            own_hosts = set(map(host_of, self._policy.origins))
            await audit_domains(self.checkpoint.store, self.settings, self._names, own_hosts)

    async def _checkpoint(self, worker: Worker) -> None:
        self.frontier.links.write()
        await super()._checkpoint(worker)
