"""From a crawl to findings, with the real sqlmap."""

import re

from tests.crawling import gillnet
from tests.sites.ledger import POINTS

QUICK = ("--", "--technique=B", "--dbms=sqlite")


def injectable(done, ledger):
    return set(re.findall(rf"^  \w+ {ledger.url}(/[^?: ]*).*; see ", done.stdout, re.MULTILINE))


def test_every_kind_of_input_is_confirmed_and_a_second_scan_resumes(ledger):
    done = gillnet("scan", ledger.folder, *QUICK)
    paths = {path.replace("/parts/", "/parts/1") for path in POINTS}
    assert done.returncode == 0, done.stdout + done.stderr
    assert injectable(done, ledger) == paths - {"/notes/1/edit"}, done.stdout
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


def test_a_lost_session_is_never_taken_for_a_clean_result(ledger):
    ledger.sessions["given"] = 20
    done = gillnet("scan", ledger.folder, "--cookie", "sid=given", "--match", "/about", *QUICK)
    assert done.returncode == 1 and "The session was lost" in done.stderr
    assert "nothing found" not in done.stdout and "Runs finished: 0 of 1" in done.stdout
    done = gillnet("scan", ledger.folder, "--cookie", "sid=given")
    assert done.returncode == 1 and "The session has expired" in done.stderr


def test_flags_that_cannot_work_are_named(ledger):
    assert "Cannot find nowhere" in gillnet("scan", ledger.folder, "--sqlmap", "nowhere").stderr
    assert "--proxy cannot follow" in gillnet("scan", ledger.folder, "--", "--proxy=x").stderr
    done = gillnet("scan", ledger.folder, "--match", "/about", "--", "--no-such-flag")
    assert done.returncode == 4 and "--no-such-flag" in done.stdout
