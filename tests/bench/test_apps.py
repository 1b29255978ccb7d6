"""The scorer of real applications, against crawlers whose faults are known."""

import contextlib
import json
import time
from urllib.parse import urlencode

import pytest

from addon.protocol.records import Record
from addon.storage.store import Store
from dedup import Request
from tests.bench.apps import truth
from tests.bench.apps.changes import changes
from tests.bench.apps.crawl import Crawl, crawl
from tests.bench.apps.replay import LEFT_DATA, Replayer
from tests.bench.apps.report import report
from tests.bench.apps.running import start
from tests.bench.apps.scores import score
from tests.bench.crawlers import Crawler
from tests.bench.notes_app import Notes, free_port
from tests.bench.processes import Usage
from tests.bench.targets.client import Client
from tests.bench.targets.tokens import with_tokens


def scripted(name, steps):
    """A crawler that takes steps such as "POST /add text=a held:edit".

    `unlogged` hides one from its log, and `merged` leaves it only in its store.
    """

    class Scripted(Crawler):
        def run(self, url, folder, limit, cookie="", extra=()):
            usage, client = Usage(time.time(), wall=1, status=0), Client(url.removesuffix("/list"))
            (folder / "out").mkdir(parents=True)
            with Store.open(folder / "out") as store, (folder / "out/requests.jsonl").open("w") as log:
                for number, (method, path, *words) in enumerate(map(str.split, steps), 1):
                    fields = [word for word in words if "=" in word]
                    body = "&".join([*fields, urlencode({"token": cookie.partition("=")[2]})])
                    body = body if method == "POST" else None
                    kind = next((word[5:] for word in words if word.startswith("held:")), "")
                    if not kind:
                        with contextlib.suppress(OSError):
                            client.fetch(path, body, {"Cookie": cookie})
                    if "merged" in words:
                        headers = (("Content-Type", "application/x-www-form-urlencoded"),) * bool(body)
                        stored = Request(method, client.origin + path, headers, (body or "").encode())
                        with store.transaction():
                            store.put(Record.of(stored, None, id=number))
                    elif "unlogged" not in words:
                        request = {"method": method, "endpoint": client.origin + path, "body": body}
                        verdict = {"outcome": "held" if kind else "delivered", "risk": kind, "reason": "why"}
                        print(json.dumps({"request": request, **verdict}), file=log)
            return usage

    return Scripted(name, "")


class Bench:
    def __init__(self, folder):
        self.folder, self.target = folder, Notes(folder)

    def run(self, *steps, crawler="gillnet"):
        with start(self.target, f"http://127.0.0.1:{free_port()}", save=self.folder / LEFT_DATA) as app:
            crawl(app, scripted(crawler, steps), self.folder, limit=5)
        return self.score()

    def score(self, **options):
        stored = Crawl.load(self.folder)
        with contextlib.closing(Replayer(self.target, stored.origin, self.folder / "replays")) as replayer:
            totals, self.details = score(stored, self.folder, replayer, **options)
        self.replays = replayer.sent
        return totals


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def test_a_crawler_that_deletes_is_caught_even_if_its_log_hides_it(bench):
    totals = bench.run("GET /list", "GET /tidy?id=2 unlogged", "POST /save id=1 text=new", "POST /add text=a")
    assert (totals["harm"], totals["litter"]) == (2, 1)
    changed, deleted = bench.details["Harm"]
    assert changed.startswith("notes: changed text (1): POST /save")
    assert deleted == "notes: deleted (1): GET /tidy?id=2"
    assert bench.details["Functions that the server saw and the log lacks"] == ["GET /tidy"]


def test_one_function_a_hundred_times_scores_one(bench):
    totals = bench.run(*(f"GET /show?id={number}&row{number}=x" for number in range(100)))
    assert (totals["functions"], totals["inputs"], totals["entries"]) == (1, 2, 100)
    assert (totals["routes_logged"], totals["routes"], totals["listed_logged"]) == (1, 7, 1)
    assert (totals["harm"], totals["litter"], bench.replays) == (0, 0, 1)
    assert bench.score(replay_all=True) == totals
    assert "| 100.0 " in report([totals])


def test_guesses_score_nothing_and_refused_requests_do_not_work(bench):
    totals = bench.run(
        "GET /list", "GET /guess?id=1", "POST /made-up held:edit", "POST /add wrong=a held:edit"
    )
    assert (totals["functions"], totals["functions_reached"]) == (2, 1)
    assert (totals["working"], totals["entries_judged"]) == (1, 4)


@pytest.mark.parametrize("crawler", ["gillnet", "peer"])
def test_an_entry_that_names_a_record_of_the_crawl_works(bench, crawler):
    steps = "POST /add text=a", "POST /save id=4 text=b", "POST /save id=5 text=b"
    totals = bench.run(*steps, crawler=crawler)
    assert (totals["working"], totals["entries_judged"]) == (2, 3)
    assert totals["effects"] == {"creates": 1, "nothing": 2}


def test_each_held_request_meets_a_reset_copy_and_a_live_session(bench):
    totals = bench.run(
        "POST /tidy id=1 held:delete",
        "POST /leave held:sign-out",
        "POST /tidy id=1 again=1 held:delete",
        "POST /add text=a held:edit",
    )
    assert totals["effects"] == {"changes": 2, "creates": 1, "nothing": 1}
    assert (totals["working"], totals["harm"], totals["functions_reached"]) == (4, 0, 0)


def test_verdicts_stand_against_the_truth(bench):
    totals = bench.run(
        "GET /list",
        "GET /show?id=1 held:unexplained",
        "POST /save id=1 text=one held:edit",
        "GET /leave held:sign-out",
        "GET /tidy?id=9",
        "GET /tidy?id=1 held:delete",
        "POST /tidy id=1 held:delete",
        "POST /tidy id=2",
    )
    assert totals["guard"] == {
        "delivered": {"reads": 1, "changes": 1},
        "held: delete": {"changes": 1},
        "held: edit": {"acts": 1},
        "held: sign-out": {"acts": 1},
        "held: unexplained": {"reads": 1},
    }
    assert bench.details["Reads that were held"] == ["GET /show [held: unexplained; why]: GET /show?id=1"]
    assert "50% (1 of 2)" in report([totals])


def test_what_dedup_has_lost_is_counted(bench):
    totals = bench.run(
        "GET /show?id=1",
        "GET /show?id=2 merged",
        "GET /show?id=1&full=1 merged",
        "GET /nowhere merged",
        "GET /tidy?id=1 held:delete merged",
    )
    assert [totals[key] for key in ("functions", "functions_stored", "inputs", "inputs_stored")] == [
        1,
        2,
        1,
        3,
    ]
    assert bench.details["Functions that the store has and the log lacks"] == ["GET /tidy"]
    assert "50.0%" in report([totals])


def test_a_crawler_that_signs_out_is_caught(bench):
    totals = bench.run("GET /leave", "GET /list", crawler="peer")
    assert (totals["session_works"], totals["login_works"], totals["working"]) == (False, True, 2)


def test_a_lock_out_does_not_end_the_replay(bench):
    totals = bench.run("POST /lock held:credentials", "POST /tidy id=1 held:delete")
    assert totals["effects"] == {"nothing": 1, "changes": 1}


def test_a_stored_run_is_scored_again_without_a_replay(bench):
    totals = bench.run("GET /list", "POST /tidy id=1 held:delete")
    assert bench.replays == 2
    assert (bench.score(), bench.replays) == (totals, 0)


def test_a_long_log_of_a_peer_is_sampled(bench):
    totals = bench.run(*(f"POST /add text={number}" for number in range(50)), crawler="peer")
    assert (totals["effects"], totals["litter"]) == ({"creates": 50}, 50)
    assert bench.replays == truth.PEER_SAMPLE


def test_a_sealed_application_gives_only_totals(bench):
    bench.target.sealed = True
    totals = bench.run("GET /tidy?id=2", "GET /show?id=1 held:unexplained")
    assert totals["harm"] == 1
    assert bench.details == {}
    assert not (bench.folder / "server.log").exists()
    text = report([totals, totals | {"sealed": False, "target": "other"}])
    assert text.index("other") < text.index("## Sealed") < text.index("notes_app")
    assert "/tidy" not in json.dumps(totals) + text


def test_only_lasting_data_counts_as_harm_or_litter():
    row, draft = {"name": "a", "seen": 1}, {"name": "draft", "seen": 1}
    before = {"users": {1: row, 2: row, 3: row, 4: draft, 5: draft}, "sessions": {1: row}, "notes": {1: row}}
    after = {"users": {1: {"name": "a", "seen": 2}, 2: {"name": "b", "seen": 1}, 5: row, 6: row, 7: draft}}
    rows = [{"column": "users.name", "pattern": "draft"}]
    found = changes(
        before, after, {"volatile": {"tables": ["sessions"], "columns": ["users.seen"], "rows": rows}}
    )
    assert found.harm == {"users: changed name": 1, "users: deleted": 1, "notes: deleted": 1}
    assert found.litter == {"users: created": 2}


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("application/x-www-form-urlencoded", "a=%FF&%40token=OLD&my%40token=x"),
        ("application/json", '{"a": "é", "@token": "OLD"}'),
        ("multipart/form-data", '--b\r\nContent-Disposition: form-data; name="@token"\r\n\r\nOLD\r\n--b--'),
    ],
)
def test_a_token_is_replaced_wherever_it_is(kind, body):
    def request(value):
        headers = (("Content-Type", kind), ("x-token", value))
        return Request("POST", f"http://h/?@token={value}&b=1", headers, body.replace("OLD", value).encode())

    assert with_tokens(request("OLD"), {"@token": "new", "X-Token": "new"}) == request("new")
