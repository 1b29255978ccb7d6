import shlex
from pathlib import Path

from addon.storage.regroup import rebuild
from addon.storage.store import Store
from explorer.cli.summary import summary
from explorer.report.data import ReportData
from tests.crawling import Log
from tests.explorer.report.folders import make_folder, record


def lines_of(folder, records, settings=None, **tables):
    meta = {"marker": "mark", "settings": settings}
    with Store.open(make_folder(folder, records, meta, **tables)) as store:
        return list(summary(ReportData.of(store), 1, folder / "report.html"))


def test_held_figures_are_those_of_the_risky_log(tmp_path):
    deletes = [record("DELETE", f"/items/{number}", outcome="held", risk="delete") for number in range(9)]
    lines = lines_of(tmp_path, [record("GET", "/"), *deletes, record("POST", "/login", risk="sign-in")])
    rebuild(tmp_path)
    assert [entry["outcome"] for entry in Log(tmp_path).risky_entries] == ["held", "delivered"]
    assert lines[:2] == ["1 page; 1 request kept, 8 merged.", "Held, not sent: 1 delete."]
    assert lines[2].startswith("risky.xml has 2 requests that can do harm (1 held, 1 sent).")


def test_a_login_that_was_not_used_is_pointed_out(tmp_path):
    held = [record("POST", "/login", outcome="held", risk="sign-in")]
    assert any("give --username" in line for line in lines_of(tmp_path / "a", held))
    assert not any("give --username" in line for line in lines_of(tmp_path / "b", held, {"cookie": ["a=1"]}))


def test_the_next_command_is_safe_to_paste(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = shlex.split(lines_of(Path.cwd() / "-it's $(here)", [record("GET", "/?a=1")])[-1])
    assert words[1:] == ["gillnet", "scan", "./-it's $(here)"]


def test_it_stays_short_and_offers_no_scan_of_nothing(tmp_path):
    lines = lines_of(tmp_path, [], gaps=[("page", f"/{number}?token=abc", "timeout") for number in range(50)])
    assert lines[1:3] == [
        "Pages that failed: 50 (the first 3; the report has all)",
        "  /0?token=REDACTED: timeout",
    ]
    assert len(lines) == 7 and not any("gillnet scan" in line for line in lines)
