"""From a crawl to findings, with the real sqlmap."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing

from addon.exports import REPACK
from tests.addon.exports.samples import JSON, folder_of, record
from tests.crawling import crawl, gillnet
from tests.sites.ledger import POINTS
from tests.sites.server import html

ANY = ("--creates", "--risky", "unexplained")
QUICK = ("--", "--technique=B", "--dbms=sqlite")


def injectable(done, ledger):
    return set(re.findall(rf"^  \w+ {ledger.url}(/[^?: ]*).*; see ", done.stdout, re.MULTILINE))


def test_every_kind_of_input_is_confirmed_and_a_second_scan_resumes(ledger):
    done = gillnet("scan", ledger.folder, *QUICK)
    paths = {path.replace("/parts/", "/parts/1") for path in POINTS}
    assert done.returncode == 0, done.stdout + done.stderr
    assert injectable(done, ledger) == paths - {"/notes/1/edit"}, done.stdout
    assert len(ledger.site.got("/api/ticket")) < len(ledger.site.got("/api/query")) + 100, (
        "reads reuse a token"
    )
    assert not ledger.refused and not ledger.site.got("/comments/add") + ledger.site.got("/notes/1/edit")
    for flag in ("--creates", "--risky edit", "--risky sign-in"):
        assert f"{flag} includes them" in done.stdout

    ledger.site.seen.clear()
    done = gillnet("scan", ledger.folder, "--risky", "edit", *QUICK)
    assert injectable(done, ledger) == paths and not ledger.site.got("/search")
    assert "SQL injections" in (ledger.folder / "report.html").read_text()


def test_an_injection_behind_short_sessions_and_one_time_tokens(ledger):
    ledger.lifetime = 30
    done = gillnet("scan", ledger.folder, "--match", "/api/query", *QUICK)
    assert injectable(done, ledger) == {"/api/query"}, done.stdout + done.stderr
    assert len(ledger.sessions) > 1 and not ledger.refused


def test_slow_tests_are_kept_for_inputs_that_quick_ones_do_not_confirm(serve, tmp_path):
    """Under --resolve, too: only the relay knows where the name leads."""

    def look_up(condition, shown=True, complaint="sqlite3.OperationalError"):
        with closing(sqlite3.connect(":memory:")) as db:
            try:
                rows = db.execute(f"SELECT * FROM (SELECT 7 id, 'Lamp' name) WHERE {condition}").fetchall()
            except sqlite3.Error as error:
                return html(f"{complaint}: {error}", status=500)
        return "<h1>In stock</h1><p>Lamp, brass, with a green shade" if rows and shown else "<h1>Nothing"

    site = serve(
        {
            "/": "<a href=/item?id=7>Item</a> <a href=/check?name=Lamp>Check</a>"
            "<a href=/old?id=7&amp;lang=en>Old</a>",
            # For MySQL, the usual tests include timed ones.
            "/old": lambda request: look_up(f"id = {request.query['id']}", complaint="SQL syntax; MySQL"),
            "/item": lambda request: look_up(f"id = {request.query['id']}"),
            # Only the extended tests for SQLite confirm one whose answer never changes.
            "/check": lambda request: look_up(f"name = '{request.query['name']}'", shown=False),
        }
    )
    site.url = f"http://shop.test:{site.port}"
    crawl(site.url, tmp_path, "--mode", "static", "--resolve", f"shop.test:{site.port}:127.0.0.1")
    done = gillnet("scan", tmp_path, "--rate", 0)
    assert done.returncode == 0 and injectable(done, site) == {"/item", "/check", "/old"}, (
        done.stdout + done.stderr
    )
    assert {each.host for each in site.seen} == {f"shop.test:{site.port}"}
    assert not [each for each in site.seen if "HEX%28RANDOMBLOB" in each.target]
    slept = [each.query for each in site.got("/old") if "SLEEP" in each.target]
    assert len([each for each in slept if "SLEEP" in each["id"]]) < 3 and "SLEEP" in slept[-1]["lang"]

    site.seen.clear()
    gillnet("scan", tmp_path, "--rate", 0, "--match", "/item", "--", "--dbms=sqlite", "--skip=id")
    assert {each.query["id"] for each in site.got("/item")} == {"7"}


def test_a_lost_session_is_never_taken_for_a_clean_result(ledger):
    ledger.sessions["given"] = 50  # more than the planning takes, and less than a full run of sqlmap
    done = gillnet("scan", ledger.folder, "--cookie", "sid=given", "--match", "/about")
    assert done.returncode == 1 and "The session was lost" in done.stderr
    assert "nothing found" not in done.stdout and "Runs finished: 0 of 1" in done.stdout
    done = gillnet("scan", ledger.folder, "--cookie", "sid=given")
    assert done.returncode == 1 and "The session has expired" in done.stderr


def test_a_token_endpoint_is_found_though_another_of_its_answers_was_stored(ledger, tmp_path):
    token, url = ("x-csrf-token", "0123456789abcdef01234567"), f"{ledger.url}/api/query"
    query = record("POST", url, JSON, token, body='{"q":"pen"}')
    ticket = record("GET", f"{ledger.url}/api/ticket", answer=b'{"value": "76543210fedcba9876543210"}')
    ticket.content_type = "application/json"
    for name, records in (("with", [ticket, query]), ("without", [query])):
        ledger.sessions[name] = 10**9
        done = gillnet("scan", folder_of(tmp_path / name, records), "--cookie", f"sid={name}", *ANY, *QUICK)
        assert ("INJECTABLE" if name == "with" else "refused every request") in done.stdout, done.stderr
        assert done.returncode == (0 if name == "with" else 4)


def test_flags_that_cannot_work_are_named(ledger):
    assert "Cannot find nowhere" in gillnet("scan", ledger.folder, "--sqlmap", "nowhere").stderr
    assert "--proxy cannot follow" in gillnet("scan", ledger.folder, "--", "--proxy=x").stderr
    done = gillnet("scan", ledger.folder, "--match", "/about", "--", "--no-such-flag")
    assert done.returncode == 4 and "--no-such-flag" in done.stdout


def test_a_crash_of_sqlmap_is_named_by_its_exception(ledger, tmp_path):
    program = tmp_path / "sqlmap"
    program.write_text(
        f"#!{sys.executable}\nprint('[CRITICAL] integrity check failed', flush=True)\n{{}}['lost']\n"
    )
    program.chmod(0o755)
    done = gillnet("scan", ledger.folder, "--match", "/about", "--sqlmap", program)
    assert done.returncode == 4 and "sqlmap: KeyError: 'lost'" in done.stdout


def test_the_hook_passes_the_check_of_debian_12s_sqlmap():
    check = "import inspect, repack; print(inspect.getargspec(repack.preprocess).args)"
    done = subprocess.run([sys.executable, "-c", check], cwd=REPACK.parent, capture_output=True, text=True)
    assert done.stdout == "['req']\n", done.stderr
