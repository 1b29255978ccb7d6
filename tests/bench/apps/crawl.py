"""One crawl of one application, stored so that it can be scored at any later time."""

import contextlib
import pickle
from dataclasses import dataclass
from datetime import UTC, datetime

import psutil

from tests.bench.apps.changes import Changes, changes, new_names
from tests.bench.apps.running import Served
from tests.bench.processes import Usage


@dataclass
class Crawl:
    target: str
    crawler: str
    settings: dict  # the limit, the level of writes, versions, the date
    origin: str
    usage: Usage
    other_cpu: float  # seconds that processes other than the crawler, the server and the benchmark used
    served: list[Served]
    changes: Changes
    new_names: set[str]  # of the records that it created
    routes: set[str] | None
    lines: int | None
    session_works: bool
    login_works: bool

    @property
    def by_gillnet(self):
        return self.crawler.startswith("gillnet")

    def save(self, folder):
        (folder / "crawl.pickle").write_bytes(pickle.dumps(self))

    @staticmethod
    def load(folder):
        return pickle.loads((folder / "crawl.pickle").read_bytes())


def crawl(app, crawler, folder, limit, writes="safe", session=None, extra=(), versions=None):
    target, state, client = app.target, app.state, app.client
    settings = {"limit": limit, "date": f"{datetime.now(UTC):%Y-%m-%d}", "versions": versions or {}}
    routes, before, first_lines = target.routes(state, client), target.rows(state), target.lines(state)
    if crawler.is_gillnet:
        settings |= {"writes": writes, "options": list(extra)}
        extra = [*target.session_options(state, client, session), "--writes", writes, *extra]
    else:
        (app.front.lent_cookies, app.front.lent_headers), extra = target.peer_session(client), ()
    with app.recording() as served:
        others = _cpu_of_others()
        usage = crawler.run(app.url, folder, limit, client.cookie, extra)
        others = max(0, _cpu_of_others() - others - usage.cpu)
    app.front.lent_cookies, app.front.lent_headers = {}, {}
    after, lines = target.rows(state), target.lines(state)
    result = Crawl(
        target=target.name,
        crawler=crawler.name,
        settings=settings,
        origin=app.front.url,
        usage=usage,
        other_cpu=others,
        served=served,
        changes=changes(before, after, target.facts),
        new_names=new_names(before, after, target.facts),
        routes=routes,
        lines=len(lines - (first_lines or set())) if target.count_lines and lines is not None else None,
        session_works=target.signed_in(client),
        login_works=target.login_works(app.front.url),
    )
    result.save(folder)
    if not target.sealed:
        _write_access_log(folder / "server.log", served, usage.started)
    return result


def _cpu_of_others():
    """The machine's busy seconds, less those of this process and of the servers that it runs."""
    machine, own = psutil.cpu_times(), psutil.Process()
    seconds = machine.user + machine.nice + machine.system + machine.steal - sum(own.cpu_times()[:2])
    for process in own.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            seconds -= sum(process.cpu_times()[:4])
    return seconds


def _write_access_log(path, served, started):
    with path.open("w", errors="replace") as log:
        for each in served:
            request = each.request
            place = f"{each.time - started:.2f} {each.status} {request.method} {request.url}"
            print(place, f"[{each.function}]", request.body[:2000] or "", file=log)
