"""The strategy of a link audit: notes every link, crawls the site's own pages, and checks all other links."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Hint
from dedup.references import resolve
from dedup.urls import host_of, path_of
from explorer.auth.session import Session
from explorer.frontier.frontier import Frontier
from explorer.frontier.guesses import is_innocent
from explorer.frontier.link_filter import patterns
from explorer.frontier.strategy import Strategy
from explorer.links.checker import Checker
from explorer.links.classify import is_file, kind_of
from explorer.links.link_store import Link, LinkStore
from explorer.links.names import Names
from explorer.links.rendering import Rendering
from explorer.links.verdicts import LinkStatus
from explorer.settings import Settings
from explorer.system.concurrency import task_group
from explorer.tasks.task import Result, Task

_HARMFUL = LinkStatus("skipped", "held: the link's words suggest that it changes something")


def audit_strategy(settings: Settings) -> Callable[[Frontier, Session], Strategy]:
    """A bad setting is named here, before anything is sent."""
    patterns((*settings.allow_link, *settings.block_link))
    return partial(Audit, names=Names(settings.resolver))


class Audit(Strategy):
    def __init__(self, frontier: Frontier, session: Session, names: Names) -> None:
        super().__init__(frontier)
        self._settings, self._scope = frontier.settings, frontier.scope
        self._own_hosts = set(map(host_of, session.policy.origins))
        self._links = LinkStore(frontier.checkpoint.store)
        self._names = names
        self._checker = Checker(self._settings, session, self._links.answers, self._names)
        self._rendering = Rendering()
        self._offered: set[Hint] = set()

    def discover(self, task: Task | None, hints: Iterable[Hint], cause: Cause) -> None:
        if task and task.lane == "fetch":
            # Its links wait for its verdict: those of an error page don't count.
            super().discover(task, [hint for hint in hints if hint.source == "redirect"], cause)
        elif not cause.page:
            super().discover(task, hints, cause)
        elif task:
            # The browser spells URLs a little differently, and keeps every fragment.
            spelt = [replace(hint, url=url) for hint in hints if (url := resolve(hint.url, hint.url))]
            if self._take_links(task, spelt, cause.page):
                for page in self._rendering.note_added_link(task.url):
                    self.frontier.enqueue(page)
        else:
            self._take_links(None, hints, cause.page)

    async def complete(self, task: Task, result: Result) -> None:
        if page := result.page:
            status = await self._checker.judge(page)
            if page.status != 500:  # the crawl tries other failures again itself; the checker does this one
                self._links.note_answer(task.url.partition("#")[0], status)
            if status.verdict == "ok" and not status.location:
                self._take_links(task, (*page.found.hints, *_searches(page)), page.url)
            result.needs_tab = result.needs_tab and status.verdict == "ok" and self._renders(task, page)
        await super().complete(task, result)

    async def accompany(self, drain: Callable[[], Awaitable[None]]) -> None:
        def start_check(link: Link) -> None:
            if not self._crawls(link.url, link.kind):
                checks.create_task(self._check(link))

        async with task_group() as checks:
            with self._links.listening(start_check):
                await drain()
        # Own pages that redirect, that failed, or that a limit kept the crawl from.
        await asyncio.gather(*map(self._check, self._links.unchecked()))
        self._links.write()
        if not self._settings.no_foreign:
            from explorer.links.domains import audit_domains  # whoisit is slow to import

            await audit_domains(self.frontier.checkpoint.store, self._settings, self._names, self._own_hosts)

    def save(self) -> None:
        self._links.write()

    async def _check(self, link: Link) -> None:
        self._links.settle(link.url, *await self._checker.check(link.url, link.kind))

    def _renders(self, task: Task, page: Exchange) -> bool:
        tab_task = task.for_tab(page.structure)
        if self._settings.renders_every_page or self._rendering.admits(tab_task, page.found.scripts):
            return True
        self.frontier.checkpoint.note(tab_task, "queued")  # a resumed audit has no samples, and renders it
        return False

    def _take_links(self, task: Task | None, hints: Iterable[Hint], page: str) -> bool:
        """Returns whether the page has a link that it was not known to have."""
        if not self._scope.contains(page):
            return False
        page = resolve(page, page) or page
        added, onward = False, []
        for hint in hints:
            kind = kind_of(hint)
            if kind and not self.frontier.link_filter.is_ignored(hint):
                added |= self._links.add(hint.url, page, kind)
                # A check carries no words for the guard to judge, so such a link is left to the crawl.
                if (
                    self._links.is_unknown(hint.url)
                    and self._scope.contains(hint.url)
                    and not is_innocent(hint)
                ):
                    self._links.note_answer(hint.url, _HARMFUL)
            is_sitemap = hint.role == "data" and hint.source in ("robots", "sitemap")
            # With a depth limit, a link that was too deep on one page may not be on the next.
            is_new = self._settings.depth >= 0 or hint not in self._offered
            if is_new and (is_sitemap or (kind and self._crawls(hint.url, kind))):
                self._offered.add(hint)
                onward.append(hint)
        super().discover(task, onward, Cause(page=page))
        return added

    def _crawls(self, url: str, kind: str) -> bool:
        """Whether the crawl reads what this link leads to, so that it needs no check of its own."""
        holds_links = path_of(url).lower().endswith(".css") or (
            kind in ("link", "frame") and not is_file(url)
        )
        return holds_links and self._scope.contains(url)


def _searches(page: Exchange) -> list[Hint]:
    buttons = (button for form in page.found.forms for button in form.buttons if button.method == "GET")
    return [Hint(each.action, "form", control=each.control) for each in buttons if each.action != page.url]
