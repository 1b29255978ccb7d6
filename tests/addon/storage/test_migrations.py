"""format1.sql is a dump of what commit 7ab359c stored of a crawl of ROUTES, which it reached by --proxy.

The crawl was stopped while /later stalled, and when a tab had left some controls of /desk for another task.
"""

import json
import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from addon.storage.migrations import FORMAT
from addon.storage.store import Store, StoreError
from tests.crawling import GILLNET, crawl, gillnet

SHOP = "http://shop.test"
PANELS = ("stock", "staff", "taxes", "rates", "zones", "plans", "notes", "files", "terms", "goals")
BUTTONS = "".join(f"<button onclick=ask('{name}')>Show {name}</button>" for name in PANELS)
ROUTES = {
    # Only a press can reveal these addresses.
    "/desk": f"""<script>const ask = (name, options) => fetch(atob('L2Rlc2sv') + name, options)</script>
        <button onclick="more.hidden = false">More</button>
        <div id=more hidden>{BUTTONS}
        <button onclick="ask('shelf', {{method: 'DELETE'}})">Remove shelf</button></div>
        <select onchange="ask('sorted?by=' + this.value)"><option>name<option>date</select>
        <p ondblclick="ask('motto')">Our motto</p>""",
    "/": """<button onclick="fetch(['/x', 'id=7'].join('?'))">Delete</button>
        <button onclick="fetch(['/api/dataset', 1].join('/'), {method: 'DELETE'})">Go</button>
        <form method=post action=/notes><input name=title><button>Create</button></form>
        <a href=/desk>Desk</a> <a href=/later>Later</a> <a href=https://elsewhere.test/>Out</a>""",
    "/later": "<a href='/x?id=8'>Details</a> <a href=/end>End</a>",
}


def tables(folder):
    with closing(sqlite3.connect(folder / "capture.db")) as db:
        db.row_factory = lambda cursor, row: dict(
            zip((each[0] for each in cursor.description), row, strict=True)
        )
        names = [row["name"] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in names}


@pytest.fixture
def site(serve):
    return serve(ROUTES)


@pytest.fixture
def folder(tmp_path):
    dump = Path(__file__).with_name("format1.sql").read_text()
    with closing(sqlite3.connect(tmp_path / "capture.db")) as db:
        db.executescript(f"{dump} PRAGMA user_version = 1")
    return tmp_path


def test_a_released_capture_opens_whole(folder, tmp_path_factory):
    before = tables(folder)
    with Store.open(folder) as store, Store.open(tmp_path_factory.mktemp("new")) as new:
        assert store.db.execute("PRAGMA user_version").fetchone() == (FORMAT,)
        assert len(list(store.records())) == len(before["requests"]) > 4
        columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c ORDER BY 1, cid"
        assert store.db.execute(columns).fetchall() == new.db.execute(columns).fetchall()
    [mistaken] = [row for row in before["requests"] if row["method"] == "DELETE"]
    assert mistaken["risk"] == "edit"
    mistaken["risk"] = "delete"
    after = tables(folder)
    for name, rows in before.items():
        assert [{key: new[key] for key in old} for old, new in zip(rows, after[name], strict=True)] == rows


def test_a_released_capture_is_exported_reported_and_resumed(folder, site):
    assert f"{SHOP}/notes" in gillnet("export", folder, "--format", "curl").stdout
    assert gillnet("report", folder).returncode == 0
    before = tables(folder)
    queued = [json.loads(row["task"]) for row in before["tasks"] if row["state"] == "queued"]
    assert any(action["state"].get("steps") for task in queued for action in task.get("items", ()))
    pressed = {name for name in PANELS for row in before["requests"] if row["url"].endswith(f"/desk/{name}")}
    assert 0 < len(pressed) < len(PANELS)

    log = crawl(SHOP, folder, "--resume", "--proxy", site.url)
    assert "Ending: complete" in log.summary
    assert {"POST /notes", "GET /end", "GET /desk/motto"} <= set(log.kept)
    assert {name for name in PANELS if site.got(f"/desk/{name}")} == set(PANELS) - pressed
    assert "DELETE /desk/shelf" in log.risky
    assert not any(map(site.got, ("/x", "/notes", "/desk/shelf")))
    assert not log.query("SELECT task FROM tasks WHERE state = 'queued'")


def test_a_newer_format_is_refused_and_left_alone(folder):
    with closing(sqlite3.connect(folder / "capture.db")) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
    before = tables(folder)
    with pytest.raises(StoreError, match=f"has format {FORMAT + 1}"):
        Store.open(folder)
    assert tables(folder) == before


@pytest.mark.parametrize("migrated", [False, True])
def test_a_read_only_folder_is_exported_reported_and_left_as_it_is(folder, tmp_path_factory, migrated):
    if migrated:
        with Store.open(folder) as store:
            store.db.execute("PRAGMA journal_mode = WAL")
    here, before = tmp_path_factory.mktemp("here"), (folder / "capture.db").read_bytes()
    (folder / "capture.db").chmod(0o400)
    folder.chmod(0o500)
    as_user = (
        ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    )  # modes do not bind root

    def run(*arguments):
        return subprocess.run(
            [*as_user, GILLNET, *arguments, folder], cwd=here, capture_output=True, text=True
        )

    assert f"{SHOP}/notes" in run("export", "--format", "curl").stdout
    assert run("export", "--format", "raw").returncode == run("report").returncode == 0
    assert {each.name.removeprefix(folder.name) for each in here.iterdir()} == {"-raw", "-report.html"}
    assert "read-only" in run("dedup").stderr
    assert [each.read_bytes() for each in folder.iterdir()] == [before]
    folder.chmod(0o700)
