"""A crawl works on records of its own, and `gillnet cleanup` removes them."""

import pytest

from addon.storage.created_records import created_records
from addon.storage.store import Store
from tests.crawling import crawl, gillnet
from tests.explorer.report.folders import report_tables
from tests.fleets import running_fleet
from tests.sites.workshop import Workshop


@pytest.fixture
def workshop():
    site = Workshop()
    yield site
    site.close()


def listed(folder):
    with Store.open(folder) as store:
        return created_records(store)


def test_a_crawl_changes_its_own_records_and_cleanup_removes_them(workshop, tmp_path):
    log = crawl(workshop.url, tmp_path)
    assert workshop.harm == []
    assert workshop.done("edit") >= {"notes", "cards", "tasks", "pages"}
    assert workshop.done("archive") >= {"notes", "pages"}
    assert workshop.done("publish") == {"ideas"}
    assert workshop.done("delete") == {"notes"}  # the only kind with a spare record
    assert not workshop.done("merge") | workshop.done("send")
    edits = [line for line in log.risky if line.startswith("POST /notes/") and line.endswith("/edit")]
    assert [("notes", line.split("/")[2]) in workshop.left for line in edits] == [True]

    records = listed(tmp_path)
    assert len(records) == len(workshop.created) + 2  # the comment, and the badge that was overwritten
    assert all(each.request_id and each.name.lower().startswith("gillnet") for each in records)
    assert sum(each.removable for each in records) == len(workshop.left) - 1
    rows = report_tables(tmp_path)["Records that the crawl created"]
    assert {tuple(row[:2]) for row in rows if row[2] == "cleanup"} == {
        each[:2] for each in records if each.removable
    }

    before = list(workshop.changes)
    plan = gillnet("cleanup", tmp_path, input="")
    assert f"To delete: {len(workshop.left) - 1}" in plan.stdout and "--yes" in plan.stdout
    for flags in (("--writes", "none"), ("--hold", "re:delete|remove|^DELETE")):
        assert "To delete: 0" in gillnet("cleanup", tmp_path, "--yes", *flags).stdout
    assert workshop.changes == before

    workshop.rows["cards"]["7"]["title"] = "Somebody's, under an id that was ours"
    done = gillnet("cleanup", tmp_path, "--yes", "--writes", "all")
    assert done.returncode == 0, done.stderr
    assert workshop.harm == []
    assert workshop.left == [("cards", "7"), ("folders", "7")]
    assert "Left: 4" in done.stdout and "holds others' records" in done.stdout
    assert sum(not each.removed for each in listed(tmp_path)) == 4
    rows = report_tables(tmp_path)["Records that the crawl created"]
    assert [row[2] != "removed" for row in rows] == [True] * 4 + [False] * (len(records) - 4)


def test_a_resumed_crawl_touches_a_record_only_once_it_shows_the_marker_again(workshop, tmp_path):
    workshop.kinds = ("pages", "cards")
    crawl(workshop.url, tmp_path, "--mode", "static", "--hold", "re:^POST .*/edit")
    assert workshop.done("edit") == set()
    workshop.rows["cards"]["7"]["title"] = "Somebody's"
    with Store.open(tmp_path) as store, store.transaction() as db:
        db.execute("DELETE FROM tasks")
        db.execute("DELETE FROM tried")
    crawl(workshop.url, tmp_path, "--resume", "--hold", "re:^POST .*/(pages|add.php)$")
    assert (workshop.done("edit"), workshop.harm) == ({"pages"}, [])


def test_a_scan_tests_the_edit_of_our_record_and_of_no_other(workshop, tmp_path):
    workshop.kinds = ("cards", "folders")
    crawl(workshop.url, tmp_path, "--mode", "static")
    scan = ("scan", tmp_path, "--match", "edit")
    quick = ("--", "--technique=B", "--dbms=sqlite")
    before = len(workshop.changes)
    assert "--creates includes them" in gillnet(*scan, *quick).stdout
    assert len(workshop.changes) == before
    done = gillnet(*scan, "--creates", *quick)
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(workshop.changes[before:]) == {("edit", "cards", "7"), ("edit", "folders", "7")}
    assert len(workshop.changes) > before + 10
    assert "The scan repeated these writes" not in done.stdout


def test_what_a_scan_creates_is_never_taken_for_cleaned_up(workshop, tmp_path):
    workshop.kinds = ("pages",)
    crawl(workshop.url, tmp_path, "--mode", "static", "--hold", "re:^POST .*/edit")
    scan = ("scan", tmp_path, "--creates", "--match", "re:/pages$")
    assert "Injectable" not in gillnet(*scan, "--list").stdout
    before = len(workshop.rows["pages"])
    scanned = gillnet(*scan, "--", "--technique=B", "--dbms=sqlite")
    cleaned = gillnet("cleanup", tmp_path, "--yes")
    assert len(workshop.rows["pages"]) > before
    for done in (scanned, cleaned):
        assert f"cleanup cannot:\n  POST {workshop.url}/pages\n" in done.stdout, done.stdout + done.stderr
    assert "Writes that a scan repeated" in (tmp_path / "report.html").read_text()


def test_a_fleet_shares_what_is_ours(workshop, tmp_path):
    workshop.kinds = ("notes", "cards", "badges")
    with running_fleet(tmp_path) as fleet:
        fleet.workers(2)
        fleet.crawl(workshop.url, "out", "--mode", "static").finish()
    assert workshop.done("edit") == {"notes", "cards"}
    gillnet("cleanup", tmp_path / "out", "--yes")
    assert (workshop.left, workshop.harm) == ([], [])


def test_cleanup_finds_comments_and_deletes_that_are_hard_to_reach(workshop, tmp_path):
    workshop.kinds = ("posts", "boards", "drafts")
    crawl(workshop.url, tmp_path, "--mode", "static", "--hold", "re:/(settings|delete)$")
    assert {kind for kind, _ in workshop.left} == {"comments", "boards", "drafts"}
    done = gillnet("cleanup", tmp_path, "--yes", "--hold", "nothing")
    assert workshop.left == [("drafts", "7")] and workshop.done("bin") == {"drafts"}, done.stdout
    assert "keeps it out of its lists" in done.stdout
    assert [each for each in workshop.harm if each[0] != "pin"] == []


def test_cleanup_keeps_a_record_to_which_somebody_has_added_since(workshop, tmp_path):
    workshop.kinds = ("crates",)
    crawl(workshop.url, tmp_path, "--mode", "static")
    workshop.rows["crates"]["7"]["files"] = [1]
    assert "holds others' records" in gillnet("cleanup", tmp_path, "--yes").stdout
    assert workshop.left == [("crates", "7")]


def test_an_unseen_record_that_a_form_overwrote_is_not_taken_for_ours(workshop, tmp_path):
    workshop.kinds = ("signs",)
    crawl(workshop.url, tmp_path, "--mode", "static")
    assert "may have overwritten an older record" in gillnet("cleanup", tmp_path, "--yes").stdout
    assert workshop.changes == []
