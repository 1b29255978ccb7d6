"""One crawl from start to end: keeps a worker running, saves progress, and knows when to stop."""

import asyncio
import math
from collections.abc import Iterable
from pathlib import Path
from time import monotonic

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.records import Counts
from addon.scope.rules import Scope
from addon.storage.regroup import rewrite_files
from addon.storage.store import DATABASE, Store
from dedup.urls import origin
from explorer.auth.captured import browsed_pages, browsed_since_crawl, stored_session
from explorer.auth.given import given_state, with_credentials
from explorer.engine.path_probe import paths_to_probe, probe
from explorer.engine.preflight import Preflight
from explorer.engine.worker import Worker
from explorer.errors import UserError
from explorer.forms import new_marker
from explorer.frontier.checkpoint import Checkpoint
from explorer.frontier.focus import FocusedFrontier
from explorer.frontier.frontier import Frontier
from explorer.http.cookies import Cookies
from explorer.http.proxy import EventHandler, Proxy
from explorer.inputs import read_text, web_url
from explorer.settings import Settings
from explorer.system.concurrency import run_until_first
from explorer.tasks.task import Gap

_CHECKPOINT_SECONDS = 0.2
_MOST_PROXY_RESTARTS = 30
# On a large site, or with a time limit, guesses cannot wait for the tabs to finish.
_GUESSES_SECONDS = 30
_CLOSING_SECONDS = 4
_REGROUPED_A_SECOND = 2000  # requests, on a slow machine
_WELL_KNOWN = ("/robots.txt", "/sitemap.xml")


class Crawl:
    frontier: Frontier
    checkpoint: Checkpoint

    def __init__(self, settings: Settings) -> None:
        self.settings = settings = with_credentials(settings)
        self.counts = Counts()
        self.started = monotonic()
        self.begun = False  # whether there is anything to sum up
        self._urls = [web_url(text) for text in settings.urls]
        self._script = read_text(settings.inject) if settings.inject else ""
        self._paths = paths_to_probe(settings)
        self._policy = settings.policy(tuple(dict.fromkeys(map(origin, self._urls))), new_marker())
        self._cookies = Cookies()
        self._worker: Worker | None = None

    @property
    def regrouping_seconds(self) -> float:
        """What a large log may add to the time that `close` takes."""
        return (self.counts.kept + self.counts.merged) / _REGROUPED_A_SECOND

    async def run(self) -> None:
        """Returns when nothing is left to do. Cancel it to stop early; `close` must follow either way."""
        if not self.settings.attach:
            self._check_folder(Path(self.settings.output))
        for restarts in range(_MOST_PROXY_RESTARTS):
            self._worker = worker = self._new_worker()
            await worker.connect(self._start_proxy)
            if not restarts:
                self._open_store(Store.open(self._folder(worker)))
            await worker.arm(self.frontier, self._policy)
            try:
                await run_until_first(self._work(worker), asyncio.shield(worker.proxy.lost))
            except UserError:
                if not worker.proxy.lost.done():
                    raise
            if not worker.proxy.lost.done():
                return
            reason = worker.proxy.lost.result()
            if self.settings.attach or "unexpectedly" not in reason:
                raise UserError(reason)
            await worker.close()
            self.frontier.reclaim()
        raise UserError("The proxy keeps stopping. What was found so far is saved.")

    async def close(self) -> None:
        if not (worker := self._worker):
            return
        stalled = False
        try:
            if self.begun:
                self.frontier.note_traps()
                async with asyncio.timeout(_CLOSING_SECONDS + self.regrouping_seconds):
                    await self._checkpoint(worker)
                    await self._compact(worker)
        except TimeoutError:
            stalled = True
            worker.proxy.kill()
        except UserError:
            pass
        finally:
            await worker.close()
        if stalled and not self.settings.attach:
            rewrite_files(self.checkpoint.store, self.settings.rules)

    def _check_folder(self, folder: Path) -> None:
        if not (folder / DATABASE).exists():
            return
        with Store.open(folder) as store:
            # A login that failed is no crawl.
            used = store.db.execute("SELECT 1 FROM requests WHERE cause != 'login'").fetchone()
        if used and not self.settings.resume:
            raise UserError(
                f"{folder} holds another crawl. Go on with it by --resume, or choose another folder with -o."
            )

    def _open_store(self, store: Store) -> None:
        self.checkpoint = Checkpoint(store)
        # An attached crawl shares its folder with the user's own traffic, and with crawls that have ended.
        unfinished = "SELECT 1 FROM tasks WHERE state IN ('waiting', 'queued')"
        if self.settings.attach and not self.settings.resume and store.db.execute(unfinished).fetchone():
            raise UserError(
                f"{store.folder} holds an unfinished crawl. Go on with it by --resume,"
                " or start mitmdump with another gillnet_output."
            )
        if self.settings.resume:
            origins = dict.fromkeys((*self._policy.origins, *(store.get("origins") or ())))
            self._policy = self.settings.policy(tuple(origins), store.get("marker") or self._policy.marker)
            self._cookies.add(stored_session(store))
        # After a login by hand, the pages that were done without it are worth another visit.
        if not self.settings.resume or browsed_since_crawl(store):
            self.checkpoint.forget_frontier()
        stored = (store.get("settings") or {}) if self.settings.resume else {}
        if any(
            list(getattr(self.settings, name)) != stored.get(name, []) for name in ("cookie", "header")
        ) or (self.settings.storage_state != stored.get("storage_state", "")):
            self._cookies.add(given_state(self.settings, self._policy.origins))
        self.frontier = self._new_frontier()

    async def _begin(self, worker: Worker) -> None:
        preflight = Preflight(worker, self._policy, signs_in=self.settings.signs_in)
        urls = await preflight.start_urls(self.settings.urls)
        self._policy, self.frontier.scope = preflight.policy, worker.kit.scope
        store = self.checkpoint.store
        for name, value in {
            "settings": self.settings,
            "origins": self._policy.origins,
            "marker": self._policy.marker,
        }.items():
            store.set(name, value)
        for url, problem in preflight.problems.items():
            self.checkpoint.note_gap(Gap("page", url, problem))
        self.frontier.restore()
        self.frontier.start_at(urls)
        await self._sign_in(worker, urls[0])
        self._urls = urls
        self._suggest(site + path for site in dict.fromkeys(map(origin, urls)) for path in _WELL_KNOWN)
        if self.settings.resume:
            for page, hint in (*browsed_pages(store), *store.hints()):
                self.frontier.discover(None, [hint], Cause(page=page))
        self.begun = True

    def _suggest(self, urls: Iterable[str]) -> None:
        self.frontier.discover(None, [Hint(url, "well-known", "data") for url in urls], Cause(kind="hint"))

    async def _work(self, worker: Worker) -> None:
        if not self.begun:
            await self._begin(worker)
        await run_until_first(self._serve(worker), self._drain(worker), self._keep_saving(worker))

    async def _drain(self, worker: Worker) -> None:
        if self._paths:
            await self._probe(worker)
        while True:
            await self.frontier.queue.idle.wait()
            await worker.proxy.flush(hints=True)
            if not self.frontier.queue and not self.frontier.refill():
                return

    async def _keep_saving(self, worker: Worker) -> None:
        while True:
            await asyncio.sleep(_CHECKPOINT_SECONDS)
            await self._checkpoint(worker)
            if monotonic() - self.started > min(self.settings.max_time / 2 or math.inf, _GUESSES_SECONDS):
                self.frontier.release_guesses()

    async def _checkpoint(self, worker: Worker) -> None:
        self.checkpoint.cut()
        self.counts = await self._flush(worker)
        self.checkpoint.write()
        self.checkpoint.store.set("session", self._cookies.state)

    # What a link audit or a fleet's coordinator does in another way

    def _new_frontier(self) -> Frontier:
        kind = FocusedFrontier if self.settings.hunts else Frontier
        return kind(self.settings, Scope(self._policy), self.checkpoint, self._script)

    def _new_worker(self) -> Worker:
        return Worker(self.settings, self._cookies, self._policy.marker)

    async def _start_proxy(self, listener: EventHandler) -> Proxy:
        if self.settings.attach:
            return await Proxy.attach(self.settings.attach, listener)
        return await Worker.start_proxy(self.settings, Path(self.settings.output), listener)

    def _folder(self, worker: Worker) -> Path:
        assert worker.proxy.folder
        return worker.proxy.folder

    async def _sign_in(self, worker: Worker, start: str) -> None:
        self.frontier.start_at(await worker.kit.session.sign_in(start))

    async def _serve(self, worker: Worker) -> None:
        await worker.run(self.frontier)

    async def _probe(self, worker: Worker) -> None:
        for site in dict.fromkeys(map(origin, self._urls)):
            await probe(worker.kit, f"{site}/", self._paths)

    async def _flush(self, worker: Worker) -> Counts:
        return await worker.proxy.flush()

    async def _compact(self, worker: Worker) -> None:
        await worker.proxy.compact()
