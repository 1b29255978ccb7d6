"""Scores crawlers on real applications, by what each server says.

With no command it prints the kept scores, after crawling each application that has none for Gillnet.
"""

import contextlib
import itertools
import json
import signal
import subprocess
import time
import traceback
from pathlib import Path

import click

from tests.bench import crawlers, targets
from tests.bench.apps import kept
from tests.bench.apps.changes import changes
from tests.bench.apps.cleanup import clean_up, clean_up_stored
from tests.bench.apps.crawl import Crawl, crawl
from tests.bench.apps.lines import second_pass
from tests.bench.apps.log import regroup
from tests.bench.apps.replay import LEFT_DATA, Replayer
from tests.bench.apps.report import report
from tests.bench.apps.running import start
from tests.bench.apps.scores import score
from tests.bench.apps.versions import versions
from tests.bench.isolation import isolate, isolated
from tests.bench.targets.base import CACHE, OTHER_USERNAME, PASSWORD, USERNAME

NAMES = list(targets.modules())
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
gillnet_option = click.option(
    "--gillnet", type=click.Path(exists=True), help="Another checkout, or a gillnet executable, to run."
)
keep_option = click.option(
    "--keep", is_flag=True, help=f"Put the totals in {kept.FILE.name}. Implies --lines."
)
lines_option = click.option("--lines", is_flag=True, help="Count PHP's lines too, in a second pass.")
failures = []


@contextlib.contextmanager
def _carrying_on(name):
    """One application's failure does not end a round."""
    try:
        yield
    except (Exception, SystemExit):
        traceback.print_exc()
        failures.append(name)


def _prepare(names):
    """Installs while there is a network, and then leaves it. What did not install fails when it starts."""
    CACHE.mkdir(parents=True, exist_ok=True)
    for name in () if isolated() else names:
        with _carrying_on(name):
            targets.load(name).install()
    isolate()


def _score(folder, keep, lines, replay_all=False, rejudged=False):
    began, stored = time.monotonic(), Crawl.load(folder)
    target = targets.load(stored.target)
    if (lines or keep) and stored.lines is None and not target.lines_are_cheap:
        stored.lines = second_pass(target, stored)
        stored.save(folder)
    with contextlib.closing(Replayer(target, stored.origin)) as replayer:
        totals, details = score(stored, folder, replayer, replay_all, rejudged)
    (folder / "scores.json").write_text(json.dumps(totals))
    if keep:
        kept.keep(totals)
    listing = "".join(
        f"{heading}:\n" + "".join(f"  {line}\n" for line in lines)
        for heading, lines in details.items()
        if lines
    )
    if details:
        (folder / "details.txt").write_text(listing)
    seconds = time.monotonic() - began
    print(f"{listing}{folder}: scored in {seconds:.0f} s, with {replayer.sent} replays\n", flush=True)
    return totals


def _finish(runs, beside):
    if shown := kept.merged(beside, runs):
        print(report(shown))
    if failures:
        raise SystemExit(f"Failed: {', '.join(failures)}")


def _kept_peers(runs):
    names = {run["target"] for run in runs}
    return [each for each in kept.read() if each["target"] in names and "guard" not in each]


def _new_folder(parent, name):
    numbers = itertools.count(1)
    while True:
        with contextlib.suppress(FileExistsError):
            (place := parent / f"{name}-{next(numbers)}").mkdir(parents=True)
            return place


@click.group(help=__doc__, invoke_without_command=True, context_settings={"show_default": True})
@click.pass_context
def main(context):
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too
    if not context.invoked_subcommand:
        measured = {each["target"] for each in kept.read() if each["crawler"] == "gillnet"}
        if missing := [name for name in NAMES if name not in measured]:
            context.invoke(run, names=missing, with_kept=True)
        else:
            print(report(kept.read()))


@main.command()
@click.option(
    "-t",
    "--target",
    "names",
    multiple=True,
    type=click.Choice([*NAMES, "open", "sealed"]),
    help="[default: all]",
)
@click.option("-c", "--crawler", "commands", multiple=True, default=["gillnet"], help=crawlers.HELP)
@click.option("--limit", default=60, help="Seconds for each crawl.")
@click.option("--writes", default="safe", type=click.Choice(["none", "safe", "all"]), help="Gillnet's level.")
@click.option(
    "--session",
    type=click.Choice(["cookie", "header", "login", "storage"]),
    help="How Gillnet gets its session.  [default: the application's choice]",
)
@click.option("--cleanup", is_flag=True, help="Count what gillnet cleanup leaves, in place of scoring.")
@click.option("--score/--no-score", "scored", default=True, help="A crawl can also be scored later.")
@gillnet_option
@keep_option
@lines_option
@click.option("-o", "folder", type=Path, default=CACHE / "results", help="Runs are added to this folder.")
@click.argument("extra", nargs=-1)
def run(
    names,
    commands,
    limit,
    writes,
    session,
    lines,
    scored,
    gillnet,
    keep,
    folder,
    extra,
    cleanup,
    with_kept=False,
):
    """Crawl each target with each crawler, and score it. Arguments after -- go to Gillnet."""
    sides = {name: "sealed" if ".sealed." in module else "open" for name, module in targets.modules().items()}
    names = [name for name in NAMES if not names or name in names or sides[name] in names]
    chosen = [crawlers.Crawler.parse(command, gillnet) for command in commands]
    _prepare(names)
    runs = []
    for name, crawler in itertools.product(names, chosen):
        with _carrying_on(f"{crawler.name} on {name}"):
            began, target = time.monotonic(), targets.load(name)
            target.count_lines = target.lines_are_cheap
            place = _new_folder(folder, f"{name}-{crawler.name}")
            with start(target, save=place / LEFT_DATA) as app:
                print(f"{place}: {name} started in {time.monotonic() - began:.0f} s", flush=True)
                before = target.rows(app.state) if cleanup else None
                done = crawl(app, crawler, place, limit, writes, session, extra, versions(crawler, gillnet))
                if cleanup and crawler.is_gillnet:
                    clean_up(app, done, before, place, gillnet)
            if scored and not cleanup:  # the log names records that are gone by then
                runs.append(_score(place, keep, lines))
    _finish(runs, kept.read() if with_kept else _kept_peers(runs))


@main.command("score")
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@click.option("--regroup/--no-regroup", "regrouped", default=True, help="Redo Gillnet's dedup first.")
@click.option("--rejudge", "rejudged", is_flag=True, help="Take this checkout's verdicts, not the crawl's.")
@click.option("--replay-all", is_flag=True, help="Take no answer from the crawl, and no samples.")
@gillnet_option
@keep_option
@lines_option
def score_again(folders, regrouped, rejudged, replay_all, gillnet, keep, lines):
    """Score the stored runs in FOLDERS, with no crawl."""
    stored = {path.parent: Crawl.load(path.parent) for path in _find(folders, "crawl.pickle")}
    _prepare({each.target for each in stored.values()})
    runs = []
    for folder, each in stored.items():
        with _carrying_on(str(folder)):
            if regrouped and each.by_gillnet:
                regroup(folder, gillnet)
            runs.append(_score(folder, keep, lines, replay_all, rejudged))
    _finish(runs, _kept_peers(runs))


@main.command("cleanup")
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@gillnet_option
@click.option(
    "-o", "folder", type=Path, default=CACHE / "cleanups", help="The copies are added to this folder."
)
def clean_up_again(folders, gillnet, folder):
    """Run gillnet cleanup on copies of the stored runs in FOLDERS, with no crawl."""
    stored = {path.parent: Crawl.load(path.parent) for path in _find(folders, "crawl.pickle")}
    _prepare({each.target for each in stored.values()})
    for place, each in stored.items():
        with _carrying_on(str(place)):
            copy = _new_folder(folder, each.target)
            clean_up_stored(targets.load(each.target), each, place, copy, gillnet)
    _finish([], [])


@main.command("report")
@click.argument("folders", nargs=-1, type=FOLDER)
def print_report(folders):
    """Print the last scores in FOLDERS beside the peers' kept ones, or all kept scores."""
    runs = [json.loads(path.read_text()) for path in _find(folders, "scores.json")]
    _finish(runs, _kept_peers(runs) if folders else kept.read())


def _find(folders, name):
    """In a run's folder or a folder of runs, oldest first."""
    paths = [path for folder in folders for path in (*folder.glob(name), *folder.glob(f"*/{name}"))]
    if folders and not paths:
        raise SystemExit("These folders hold no such runs.")
    return sorted(paths, key=lambda path: (path.parent / "output.txt").stat().st_mtime)


@main.command()
@click.argument("name", type=click.Choice(NAMES))
@click.argument("command", nargs=-1, required=True)
def shell(name, command):
    """Start a target, run COMMAND beside it, and list what changed.

    In COMMAND, {url}, {origin}, {cookie}, {username}, {other_username}, {password} and {state} are filled in.
    """
    _prepare([name])
    target = targets.load(name)
    with start(target) as app:
        before = target.rows(app.state)
        places = {"url": app.url, "origin": app.front.url, "state": app.state, "cookie": app.client.cookie}
        accounts = {"username": USERNAME, "other_username": OTHER_USERNAME, "password": PASSWORD}
        status = subprocess.run(crawlers.fill(command, places | accounts)).returncode
        changed = changes(before, target.rows(app.state), target.facts)
        for label, fates in (("harm", changed.harm), ("litter", changed.litter)):
            click.echo(f"{label}: {fates.total() if target.sealed else dict(fates)}", err=True)
    raise SystemExit(status)


if __name__ == "__main__":
    main()
