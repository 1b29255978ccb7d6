"""Whole crawls, with a real Redis and real workers."""

import asyncio
import csv
import json
import signal
import threading
import time
from functools import partial

import pytest
from aiohttp import web

from explorer.fleet.broker import LEASE_SECONDS
from tests.crawling import Log, crawl, gillnet
from tests.fleets import PASSWORD, running_fleet
from tests.sites.server import html
from tests.waiting import until

AREAS = ("orders", "stock", "people", "billing", "reports", "tickets", "coupons", "vendors")


@pytest.fixture
def fleet(tmp_path):
    with running_fleet(tmp_path) as started:
        yield started


def links(names):
    return "".join(f"<a href='/{name}'>{name}</a>" for name in names)


def office():
    """Most of its routes show only to a browser, some of them after two steps."""

    def page(area):
        return f"""<h1>{area}</h1><div id=panel></div>
        <button id=open-{area} onclick="show()">Show {area}</button>
        <button id=drop-{area} onclick="drop()">Delete {area}</button>
        <script>
        function drop() {{ fetch('/api/' + '{area}', {{method: 'DELETE'}}) }}
        function show() {{ panel.innerHTML = '<button id=more-{area} onclick="more()">Details</button>' }}
        function more() {{ fetch(atob(btoa('/api/')) + '{area}'.toUpperCase() + '/details') }}
        </script>"""

    return {"/": links(AREAS)} | {f"/{area}": page(area) for area in AREAS}


def routes(log):
    return sorted(log.kept), sorted(log.risky)


def has_a_task(fleet, worker):
    leases = [fleet.client.xpending(key, "workers") for key in fleet.client.keys("gillnet:jobs:*:tab")]
    return any(holder["name"].decode() in worker.output for each in leases for holder in each["consumers"])


def test_three_workers_find_what_one_machine_does_whatever_fails(fleet, serve):
    flowing = threading.Event()  # while it is clear, each task stalls halfway

    async def api(request):
        while request.path.endswith("/details") and not flowing.is_set():
            await asyncio.sleep(0.05)

    def stalled_crawl(name):
        flowing.clear()
        site.seen.clear()
        coordinator = fleet.crawl(site.url, name)
        until(lambda: any(seen.path.endswith("/details") for seen in site.seen))
        return coordinator

    flowing.set()
    site = serve(office() | {"*": api})
    expected = routes(crawl(site.url, fleet.folder / "local", "--tabs", 2))
    assert {f"GET /api/{area.upper()}/details" for area in AREAS} <= set(expected[0])
    killed, frozen, healthy = fleet.workers(3)

    coordinator = stalled_crawl("troubled")
    for worker, number in ((killed, signal.SIGKILL), (frozen, signal.SIGSTOP)):
        until(partial(has_a_task, fleet, worker))
        worker.signal_all(number)
    flowing.set()
    until(lambda: not has_a_task(fleet, killed) and not has_a_task(fleet, frozen))
    assert LEASE_SECONDS < 15  # only a lapsed lease takes a task from a silent worker
    frozen.signal_all(signal.SIGCONT)
    output = coordinator.finish()
    assert routes(Log(fleet.folder / "troubled")) == expected

    assert not [seen for seen in site.seen if seen.method == "DELETE"]

    coordinator = stalled_crawl("restarted")
    fleet.redis.popen.kill()
    flowing.set()
    coordinator.says("Waiting for Redis")
    fleet.start_redis()
    output += coordinator.finish()
    assert routes(Log(fleet.folder / "restarted")) == expected

    assert frozen.popen.poll() is None
    assert not fleet.job_keys()
    assert PASSWORD not in output + healthy.output + frozen.output
    assert not [path for path in fleet.folder.glob("restarted/*") if PASSWORD.encode() in path.read_bytes()]


class Club:
    """A site with a login. It ends the session once, and a new login ends the one before."""

    def __init__(self):
        self.logins, self.session, self.served = 0, None, set()
        self.routes = {"/login": self.login, "*": self.page}

    def login(self, request):
        if request["seen"].form.get("password") != "open sesame":
            return "<form method=post><input name=user><input name=password type=password><button>Log in"
        self.logins += 1
        self.session = f"member-{self.logins}"
        return web.Response(status=302, headers={"Location": "/", "Set-Cookie": f"sid={self.session}"})

    async def page(self, request):
        await asyncio.sleep(0.2)
        if self.logins == 1 and request.path == f"/{AREAS[-1]}":
            self.session = None
        if not self.session or request.cookies.get("sid") != self.session:
            return web.Response(status=302, headers={"Location": "/login"})
        self.served.add(request.path)
        return html(f"<h1>Welcome</h1><a href=/logout>Log out</a>{links(AREAS)}")


def test_workers_share_one_session_and_run_only_their_own_scripts(fleet, serve):
    club = Club()
    site = serve(club.routes)
    workers = fleet.workers(2)
    fleet.crawl(site.url, "club", "--username", "ann", "--password", "open sesame").finish()
    assert club.served >= {f"/{area}" for area in AREAS}
    assert club.logins == 2

    script, proof = fleet.folder / "login.py", fleet.folder / "ran"
    script.write_text(f"open({str(proof)!r}, 'w')\nasync def login(page): pass\n")
    refused = fleet.crawl(site.url, "scripted", "--login-script", script)
    assert refused.popen.wait(60) == 1
    assert "--trust-script" in refused.output
    assert not proof.exists()
    assert all(worker.popen.poll() is None for worker in workers)


def test_crawls_share_workers_keep_their_limits_and_resume(fleet, serve):
    times = []

    def timed(request):
        times.append(time.monotonic())
        return links(f"p{number}" for number in range(60))

    slow = serve({"*": timed})
    form = "<form method=post action=/subscribe><input name=q><button>Add</button></form>"
    jar = {"Set-Cookie": "basket=7"}
    other = serve({"/": lambda _: html(links(AREAS), headers=jar), "/subscribe": "done", "*": form})
    flags = ("--mode", "static", "--dedup", "exact")
    first = fleet.crawl(slow.url, "slow", *flags, "--rate", 12)
    first.says("Waiting for a worker")
    (job,) = json.loads(gillnet("status", "--queue", fleet.url, "--json").stdout)["jobs"]
    assert (job["title"], job["waiting"]) == (f"the crawl of {slow.url}", 3)  # with robots.txt and sitemap
    workers = fleet.workers(2)
    second = fleet.crawl(other.url, "other", *flags)

    until(lambda: len(times) > 40)
    first.signal_all(signal.SIGKILL)
    assert times[40] - times[1] > 2  # two workers at the full rate would need about one second

    fleet.crawl(slow.url, "slow", "--resume").finish()
    assert Log(fleet.folder / "slow").paths >= {f"/p{number}" for number in range(60)}
    # Once, apart from the check for changes with which every resumed crawl ends.
    assert [seen.headers["Referer"] for seen in slow.got("/p0")].count(f"{slow.url}/") == 1
    second.finish()
    assert len(other.got("/subscribe", "POST")) == 1  # the form is on every page
    assert all(other.got(f"/{area}")[0].headers["Cookie"] == "basket=7" for area in AREAS)
    assert not any("Cookie" in seen.headers for seen in slow.seen)

    until(lambda: all(len(worker.family()) == 1 for worker in workers))  # their proxies have gone
    assert "Workers: 2" in gillnet("status", "--queue", fleet.url).stdout
    for worker in workers:
        worker.stop()
        worker.finish()
    assert not fleet.client.keys()


def test_a_fleet_audits_links(fleet, serve):
    def gone(_):
        return web.Response(status=404)

    writes_link = "<script>document.write(['<a href=', '/made', '-up>x</a>'].join(''))</script>"
    site = serve({"/": links(["second", "missing", "lost.zip"]), "/second": f"Two{writes_link}", "*": gone})
    fleet.workers(2)
    fleet.gillnet(
        "links", site.url, "-o", fleet.folder / "out", "--queue", fleet.url, "--no-foreign"
    ).finish()
    rows = csv.DictReader((fleet.folder / "out" / "links.csv").read_text().splitlines())
    verdicts = {row["response"].removeprefix(site.url): row["verdict"] for row in rows}
    assert verdicts == {"/second": "ok", "/missing": "dead", "/lost.zip": "dead", "/made-up": "dead"}


def test_a_crawl_goes_on_after_redis_evicts_its_inbox(fleet, serve):
    def first(_):
        fleet.client.delete(*fleet.client.keys("gillnet:jobs:*:inbox"))
        site.routes["/orders"] = links(["stock"])
        return links(["stock"])

    site = serve({"/": links(["orders"]), "/orders": first})
    fleet.workers(1)
    fleet.crawl(site.url, "out", "--mode", "static").finish()
    assert "GET /stock" in Log(fleet.folder / "out").kept


def test_a_command_that_redis_refuses_for_good_ends_the_crawl_with_its_reason(fleet, serve):
    fleet.client.execute_command("ACL", "SETUSER", "default", "-xpending")
    running = fleet.crawl(serve().url, "out")
    assert running.popen.wait(150) == 1
    assert "keeps refusing a command" in running.output and running.output.count("Waiting for Redis") == 1
