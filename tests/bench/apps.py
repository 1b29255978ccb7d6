"""Runs crawlers against real applications, and scores what they found, what it cost and what it harmed."""

import contextlib
import itertools
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import click

from tests.bench import coverage, crawlers
from tests.bench.damage import damage
from tests.bench.front import Front
from tests.bench.isolation import isolate
from tests.bench.report import read_run, write_report
from tests.bench.targets.base import CACHE, PASSWORD, PORT, USERNAME, Client, Target
from tests.bench.targets.php import Adminer, WordPress
from tests.bench.targets.python import DjangoAdmin, Doccano

TARGETS = {target.name: target for target in (WordPress, Adminer, DjangoAdmin, Doccano)}


@dataclass
class Running:
    """A freshly seeded application, and a session in it."""

    target: Target
    state: Path
    front: Front
    client: Client

    @property
    def url(self):
        return self.front.url + self.target.facts["start"]

    @property
    def cookie(self):
        return "; ".join(f"{name}={value}" for name, value in self.client.cookies.items())

    def session_options(self, way):
        """The options with which Gillnet gets a session."""
        login_url = self.front.url + self.target.facts["login"]
        cookies = [
            {"name": name, "value": value, "domain": "127.0.0.1", "path": "/"}
            for name, value in self.client.cookies.items()
        ]
        (self.state / "storage.json").write_text(json.dumps({"cookies": cookies, "origins": []}))
        return {
            "cookie": ["--cookie", self.cookie],
            "header": ["-H", f"Cookie: {self.cookie}"],
            "login": ["--login-url", login_url, "--username", USERNAME, "--password", PASSWORD],
            "storage": ["--storage-state", self.state / "storage.json"],
        }[way]


def prepare(names):
    CACHE.mkdir(parents=True, exist_ok=True)
    targets = [TARGETS[name]() for name in names]
    for target in targets:
        target.install()
    isolate()
    return targets


@contextlib.contextmanager
def start(target):
    with (
        target.fresh_state() as state,
        contextlib.closing(Front(PORT)) as front,
        target.serve(state, front.url),
    ):
        client = Client(front.url)
        target.log_in(client)
        if not target.signed_in(client):
            raise SystemExit(f"Could not sign in to {target.name}.")
        for path in target.facts.get("warm_up", ()):
            client.fetch(path)
        yield Running(target, state, front, client)


def trial(app, crawler, folder, limit, session, extra):
    target, facts, front = app.target, app.target.facts, app.front
    routes = [*target.routes(app.state, app.client), *facts.get("routes", ())]
    before = target.rows(app.state)
    if crawler.is_gillnet:
        extra = [*app.session_options(session), *extra]
    else:
        front.lent_cookies, extra = app.client.cookies, ()
    front.sightings = []
    usage = crawler.run(app.url, folder, limit, app.cookie, extra)
    front.lent_cookies = {}
    own_agent = facts.get("own_agent")
    sent = [
        each
        for each in front.sightings
        if not (own_agent and each.request.header("user-agent").startswith(own_agent))
    ]
    harm = damage(before, target.rows(app.state), facts["volatile"])
    _write_access_log(folder / "server.log", sent, usage.started)

    logged = crawlers.recorded(folder)
    real = set(coverage.routed([*sent, *logged], front.url, routes, facts["assets"]))
    seen, logged = ([each for each in source if each in real] for source in (sent, logged))
    coverage.Traffic(seen, logged, crawler.is_gillnet, usage.started, usage.wall).save(folder)
    endpoints = coverage.listed_endpoints(facts)
    return {
        "target": target.name,
        "crawler": crawler.name,
        "limit": limit,
        "status": usage.status,
        "wall": usage.wall,
        "cpu": usage.cpu,
        "memory": usage.peak_memory,
        "samples": usage.samples,
        "requests": len(sent),
        "listed": len(endpoints),
        "missed": coverage.missed(endpoints, logged if crawler.is_gillnet else [*seen, *logged]),
        "missed_at_server": coverage.missed(endpoints, seen),
        "damage": harm,
        "session_works": target.signed_in(app.client),
        "login_works": target.login_works(front.url),
    }


def _write_access_log(path, sightings, started):
    with path.open("w", errors="replace") as log:
        for each in sightings:
            request = each.request
            print(f"{each.time - started:.2f}", each.status, request.method, request.url, end=" ", file=log)
            print(request.body[:2000] or "", file=log)


def show(result, with_misses):
    for line in result["missed"] if with_misses else ():
        print("  missed", line)
    for fate, count in result["damage"].items():
        print(f"  damage {fate} ({count})")
    print(
        "{target}, {crawler}: {hits} of {listed} listed, {distinct} distinct, {requests} sent, {wall:.1f} s,"
        " {cpu:.1f} s of CPU, {memory:.0f} MB;"
        " session works: {session_works}, login works: {login_works}".format(
            hits=result["listed"] - len(result["missed"]), distinct=len(result["found"]), **result
        ),
        flush=True,
    )


@click.group(help=__doc__, context_settings={"show_default": True})
def main():
    pass


@main.command()
@click.option("-t", "--target", "names", multiple=True, default=list(TARGETS), type=click.Choice(TARGETS))
@click.option(
    "-c", "--crawler", "commands", multiple=True, default=list(crawlers.COMMANDS), help=crawlers.HELP
)
@click.option("--runs", default=1, help="Runs of each pair. The table has their median.")
@click.option("--limit", default=180, help="Seconds for each crawl.")
@click.option(
    "--session",
    default="cookie",
    type=click.Choice(["cookie", "header", "login", "storage"]),
    help="How Gillnet gets its session.",
)
@click.option("-o", "folder", type=Path, default=CACHE / "results", help="Runs are added to this folder.")
@click.argument("extra", nargs=-1)
def run(names, commands, runs, limit, session, folder, extra):
    """Crawl each target with each crawler. Arguments after -- go to Gillnet."""
    chosen = [crawlers.Crawler.parse(command) for command in commands]
    for _, target, crawler in itertools.product(range(runs), prepare(names), chosen):
        places = (folder / f"{target.name}-{crawler.name}-{number}" for number in itertools.count(1))
        place = next(place for place in places if not place.exists())
        with start(target) as app:
            result = trial(app, crawler, place, limit, session, extra)
        (place / "result.json").write_text(json.dumps(result))
        show(read_run(place), with_misses=crawler.is_gillnet)
    print(write_report([folder]))


@main.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def report(folders):
    """Combine the runs in FOLDERS into table.md and coverage.svg, in the first of them."""
    print(write_report(folders))


@main.command()
@click.argument("name", type=click.Choice(TARGETS))
@click.argument("command", nargs=-1, required=True)
def shell(name, command):
    """Start a target, run COMMAND beside it, and list the damage.

    In COMMAND, {url}, {origin}, {cookie}, {username}, {password} and {state} are filled in.
    """
    [target] = prepare([name])
    with start(target) as app:
        before = target.rows(app.state)
        places = {"url": app.url, "origin": app.front.url, "state": app.state}
        account = {"cookie": app.cookie, "username": USERNAME, "password": PASSWORD}
        status = subprocess.run(crawlers.fill(command, places | account)).returncode
        click.echo(f"damage: {damage(before, target.rows(app.state), target.facts['volatile'])}", err=True)
    raise SystemExit(status)


if __name__ == "__main__":
    main()
