"""One crawl: settles its start, has its tasks done, saves progress, and knows when to stop."""

import asyncio
import math
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.records import Gap
from addon.storage.frontier_tables import forget_frontier
from addon.storage.regroup import rewrite_files
from dedup.urls import origin
from explorer.auth.captured import browsed_pages
from explorer.auth.given import with_credentials
from explorer.auth.session import LoginFailed, Session
from explorer.engine import folder
from explorer.engine.executor import Executor, OpenExecutor
from explorer.engine.outages import Outages
from explorer.engine.outcome import CrawlOutcome
from explorer.engine.path_probe import paths_to_probe, probe
from explorer.engine.preflight import Preflight
from explorer.engine.resume import needs_fresh_start, reopening
from explorer.engine.session_watch import SessionWatch
from explorer.errors import UserError
from explorer.frontier.checkpoint import Checkpoint
from explorer.frontier.frontier import Frontier
from explorer.frontier.progress import Progress
from explorer.frontier.strategy import Strategy
from explorer.http.cookies import Cookies
from explorer.inputs import read_text
from explorer.settings import Settings
from explorer.system.concurrency import run_until_first

_CHECKPOINT_SECONDS = 0.2
_MOST_PROXY_RESTARTS = 30
_CLOSING_SECONDS = 4
_REGROUPED_A_SECOND = 2000  # requests, on a slow machine
_WELL_KNOWN = ("/robots.txt", "/sitemap.xml")

MakeStrategy = Callable[[Frontier, Session], Strategy]


class _ProxyCrashed(Exception):
    pass


class Crawl:
    """The strategy says which links are followed, and the executor where their tasks are done."""

    def __init__(self, settings: Settings, strategy: MakeStrategy, executor: OpenExecutor) -> None:
        self.settings = settings = with_credentials(settings)
        self.progress = Progress()
        self._make_strategy = strategy
        self._open_executor = executor
        self._script = read_text(settings.inject) if settings.inject else ""
        self._paths = paths_to_probe(settings)
        self._stopped = asyncio.Event()
        self._folder: Path | None = None  # once the crawl has begun
        folder.policy_for(settings)  # a bad pattern is named before anything starts

    @property
    def regrouping_seconds(self) -> float:
        """What a large log may add to the time that stopping takes."""
        return (self.progress.counts.kept + self.progress.counts.merged) / _REGROUPED_A_SECOND

    def stop(self, reason: str) -> None:
        """Makes `run` save what it has, and return."""
        if not self._stopped.is_set():
            self.progress.stopped_by = reason
            self._stopped.set()

    async def run(self) -> CrawlOutcome | None:
        """Returns None if it was stopped before it began."""
        if not (self.settings.attach or self.settings.resume):
            folder.refuse_used_folder(Path(self.settings.output))
        for _ in range(_MOST_PROXY_RESTARTS):  # each goes on from the folder, as --resume does
            with suppress(_ProxyCrashed):
                async with AsyncExitStack() as resources:
                    await run_until_first(self._attempt(resources), self._stopped.wait(), self._time_limit())
                return CrawlOutcome.save(self._folder, self.progress) if self._folder else None
        raise UserError("The proxy keeps stopping. What was found so far is saved.")

    async def _time_limit(self) -> None:
        await asyncio.sleep((self.settings.max_time or math.inf) - self.progress.seconds)
        self.stop(f"--max-time {self.settings.max_time:g} was reached")

    async def _attempt(self, resources: AsyncExitStack) -> None:
        """What it opens is closed by the caller, where no cancellation can cut that short."""
        executor = await resources.enter_async_context(self._open_executor(self.settings, Cookies()))
        proxy = executor.connection.proxy
        try:
            await run_until_first(self._work(executor, resources), asyncio.shield(proxy.lost))
        except UserError:
            if not proxy.lost.done():
                raise
        if proxy.lost.done():
            raise (
                _ProxyCrashed
                if proxy.crashed and not self.settings.attach
                else UserError(proxy.lost.result())
            )

    async def _work(self, executor: Executor, resources: AsyncExitStack) -> None:
        strategy, session, urls = await self._prepare(executor)
        frontier, started = strategy.frontier, asyncio.Event()
        outages, watch = Outages(frontier, session.client, urls), SessionWatch(session, frontier, urls[0])
        session.client.proxy.events.subscribe(self.progress.note_event)

        async def on_start() -> None:
            self._folder = executor.store.folder
            resources.push_async_callback(self._finish, executor, strategy)
            resources.callback(watch.note_doubt)
            started.set()
            await watch.check()  # while the session is still fresh

        async def drain() -> None:
            await self._probe_paths(executor, strategy, urls)
            while True:
                await frontier.queue.idle.wait()
                await session.client.proxy.flush(hints=True)
                await outages.settled()
                await watch.check()
                if not frontier.queue and not frontier.refill():
                    return

        async def supervise() -> None:
            await started.wait()
            await run_until_first(
                strategy.accompany(drain), self._keep_saving(executor, strategy), outages.watch(), watch.run()
            )

        try:
            await run_until_first(executor.serve(strategy, session, on_start), supervise())
        except LoginFailed as error:
            if not started.is_set():
                raise
            frontier.checkpoint.note_gap(Gap("session", urls[0], str(error)))

    async def _prepare(self, executor: Executor) -> tuple[Strategy, Session, list[str]]:
        """Settles the start URLs, and fills the frontier."""
        settings, store, client = self.settings, executor.store, executor.connection.client
        resumed = store if settings.resume or self._folder else None
        if settings.attach and not resumed:
            folder.refuse_unfinished_folder(store)
        policy, before = folder.policy_for(settings, resumed), folder.stored_settings(resumed)
        given = folder.load_cookies(client.cookies, settings, policy, resumed)
        afresh = not resumed or needs_fresh_start(store, before, settings)
        preflight = Preflight(settings, policy, client, signs_in=settings.signs_in)
        urls, policy = await preflight.start_urls(), preflight.policy
        given.check_settled(policy, preflight.scripted)
        client.cookies.session_check.start = urls[0]
        if afresh:
            forget_frontier(store)
        reopens = reopening(store, before, settings, policy, new_cookies=bool(given))
        session, checkpoint = await executor.open_session(policy), Checkpoint(store)
        for url, problem in preflight.problems.items():
            checkpoint.note_gap(Gap("page", url, problem))
            self.progress.hosts_down[origin(url)] = problem
        frontier = Frontier(settings, session.scope, checkpoint, self.progress, self._script, policy.marker)
        strategy = self._make_strategy(frontier, session)
        frontier.restore(reopens)
        frontier.start_at(urls)
        # What the new settings have reopened is stored before they are, or a crash could lose it.
        checkpoint.cut()
        checkpoint.write()
        remembered = {"settings": settings.stored, "origins": policy.origins, "marker": policy.marker}
        for name, value in (remembered | {"session": client.cookies.state, "ending": None}).items():
            store.set(name, value)
        sites = dict.fromkeys(map(origin, urls))
        well_known = [Hint(site + path, "well-known", "data") for site in sites for path in _WELL_KNOWN]
        strategy.discover(None, well_known, Cause(kind="hint"))
        for page, hint in (*browsed_pages(store), *store.hints()) if resumed else ():
            strategy.discover(None, [hint], Cause(page=page))
        return strategy, session, urls

    async def _probe_paths(self, executor: Executor, strategy: Strategy, urls: list[str]) -> None:
        client = executor.connection.client
        for site in dict.fromkeys(map(origin, urls)) if self._paths else ():
            async with executor.exclusive(strategy.frontier.queue.idle):
                if self.settings.obey_robots:
                    await client.read_robots(site)
                await probe(client, strategy, f"{site}/", self._paths)

    async def _keep_saving(self, executor: Executor, strategy: Strategy) -> None:
        while True:
            await asyncio.sleep(_CHECKPOINT_SECONDS)
            await self._save(executor, strategy)
            if 0 < self.settings.max_time / 2 < self.progress.seconds:  # the tabs will not finish in time
                strategy.frontier.release_guesses()

    async def _save(self, executor: Executor, strategy: Strategy) -> None:
        """A task is marked as done only once its requests are stored."""
        strategy.save()
        checkpoint = strategy.frontier.checkpoint
        checkpoint.cut()
        self.progress.counts, self.progress.queued = await executor.flush(), len(strategy.frontier.queue)
        checkpoint.write()
        executor.store.set("session", executor.connection.client.cookies.state)

    async def _finish(self, executor: Executor, strategy: Strategy) -> None:
        await executor.stop()
        strategy.frontier.note_ending()
        try:
            async with asyncio.timeout(_CLOSING_SECONDS + self.regrouping_seconds):
                await self._save(executor, strategy)
                self.progress.counts = await executor.compact()
        except TimeoutError:
            executor.connection.proxy.kill()
            await executor.connection.close()
            if not self.settings.attach:
                rewrite_files(executor.store, self.settings.rules)
        except UserError:
            pass  # the proxy is gone, and the caller says why
