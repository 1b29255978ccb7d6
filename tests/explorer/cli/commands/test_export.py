import json
import subprocess

import pytest

from addon.storage.store import Store, StoreError
from explorer.errors import UserError
from tests.addon.exports.samples import SITE, awkward, export, folder_of, lines_of, record, run
from tests.crawling import GILLNET


@pytest.fixture
def folder(tmp_path):
    return folder_of(tmp_path / "out", [*awkward(), record("GET", "http://api.shop.test/health")])


@pytest.mark.parametrize(
    ("flags", "paths"),
    [
        (["--host", "*.shop.test"], "/health"),
        (["--host", " HTTP://API.shop.test:80/ "], "/health"),
        (["--host", "shop.test", "--method", "head"], "/ping"),
        (["--status", "4XX, 201", "--status", "302"], "/find /comments /api/carts/12/lines"),
        (["--has-parameters", "--method", "GET", "--status", "200"], "/items/7.html /do /do"),
        (["--method", "PUT,HEAD"], "/ping"),
        (["--method", "PUT,HEAD", "--risky", "edit"], "/ping /profile"),
        (["--risky", "Edit,delete", "--only-risky"], "/rows/4 /profile"),
    ],
)
def test_filters(folder, flags, paths):
    urls = export(folder, "urls", *flags).read_text().split()
    assert ["/" + url.split("/", 3)[3].partition("?")[0] for url in urls] == paths.split()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--status", "ok"], "200 or 4xx"),
        (["--risky", "all"], "sign-out, delete"),
        (["--only-risky"], "needs --risky"),
        (["--refreshed"], "gillnet replay"),
        (["-o", "out/capture.db"], "belongs to a crawl"),
        (["-o", "out"], "Is a directory"),
    ],
)
def test_mistakes_are_named(folder, flags, message, monkeypatch):
    monkeypatch.chdir(folder.parent)
    with pytest.raises((UserError, StoreError), match=message):
        run("export", folder, "--format", "har", *flags)


def test_a_redirected_export_is_private_and_the_summary_stays_out_of_it(folder, tmp_path):
    with open(tmp_path / "all.jsonl", "wb") as output:
        done = subprocess.run(
            [GILLNET, "export", folder, "-f", "jsonl"], stdout=output, stderr=subprocess.PIPE
        )
    exported, logged = (path.read_bytes() for path in (tmp_path / "all.jsonl", folder / "requests.jsonl"))
    assert sorted(exported.splitlines()) == sorted(logged.splitlines())
    assert (tmp_path / "all.jsonl").stat().st_mode & 0o777 == 0o600
    assert b"Left out as risky: 1 delete, 1 edit, 1 sign-out" in done.stderr


def test_a_later_export_leaves_no_risky_file_behind_but_keeps_the_users(folder):
    files = export(folder, "raw", "--risky", "delete", "--only-risky")
    (files / "notes.txt").write_text("mine")
    export(folder, "raw", "--method", "HEAD")
    assert sorted(path.name for path in files.iterdir()) == ["00001-HEAD-ping.http", "notes.txt"]


def test_refreshed_requests_have_the_replays_cookies_and_tokens(tmp_path):
    records = [record("POST", f"{SITE}/add?t=old", body="csrf=old"), record("GET", f"{SITE}/")]
    folder = folder_of(tmp_path / "out", records)
    with Store.open(folder) as store, store.db as db:
        row = (f"{SITE}/add?t=new", json.dumps([["Cookie", "sid=new"]]), b"csrf=new")
        db.execute("INSERT INTO replays VALUES (1, ?, ?, ?, 200, 1, 0)", row)
    result = run("export", folder, "-f", "jsonl", "--refreshed", "-o", tmp_path / "new.jsonl")
    fresh, stale = (line["request"] for line in lines_of(tmp_path / "new.jsonl"))
    assert (fresh["endpoint"], fresh["headers"], fresh["body"]) == (row[0], {"Cookie": "sid=new"}, "csrf=new")
    assert stale["endpoint"] == f"{SITE}/"
    assert "than in the crawl: 1." in result.stderr
