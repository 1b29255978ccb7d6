import asyncio
import sqlite3
import stat
from contextlib import closing
from xml.etree import ElementTree

import pytest

from addon.protocol.policy import Policy
from addon.protocol.records import Record
from addon.storage.recorder import Recorder
from addon.storage.regroup import kept, rebuild
from addon.storage.store import Store, StoreError
from tests.addon.rig import lines


def get(path, **fields):
    return Record(method="GET", url=f"http://shop.test{path}", **{"status": 200, **fields})


@pytest.fixture
def recorder(tmp_path):
    with closing(Recorder(tmp_path)) as recorder:
        yield recorder


@pytest.mark.parametrize(
    "worse",
    [{"status": 302}, {"status": 429}, {"outcome": "held", "status": 0}, {"outcome": "failed", "status": 0}],
)
def test_the_best_outcome_stands_whenever_it_came(recorder, tmp_path, worse):
    for record in (get("/a", **worse), get("/a", response_body=b"page"), get("/a", **worse)):
        recorder.add(record)
    counts = recorder.compact()
    (record,) = recorder.store.records()
    assert (record.status, record.count, recorder.store.response_body(record)) == (200, 3, b"page")
    assert (counts.kept, counts.risky) == (1, 0)


def test_headers_stay_fresh_and_the_first_cause_stays(recorder):
    recorder.add(get("/a", headers=(("Cookie", "s=1"),), page="first", structure=2**64 - 1))
    recorder.add(get("/a", headers=(("Cookie", "s=2"),), page="second"))
    recorder.commit()
    (record,) = recorder.store.records()
    assert (record.request.header("cookie"), record.page, record.structure) == ("s=2", "first", 2**64 - 1)


def test_headers_that_select_keep_requests_apart_and_entries_have_all_of_theirs(recorder):
    sent = [(("Cookie", "s=1"), ("SOAPAction", action)) for action in ("ListOrders", "ListUsers")]
    for headers in sent:
        recorder.add(get("/api", headers=headers, response_headers=(("Server", "shop"),)))
    recorder.compact()
    stored = [(entry.record.headers, entry.record.response_headers) for entry in kept(recorder.store)]
    assert stored == [(headers, (("Server", "shop"),)) for headers in sent]


def test_regrouping_sees_which_methods_an_answer_allows(recorder):
    recorder.add(get("/teams", response_headers=(("Allow", "GET, POST"),)))
    for method in ("POST", "DELETE"):
        recorder.add(Record(method=method, url="http://shop.test/teams", cause="hint", outcome="held"))
    recorder.compact()
    assert [entry.record.method for entry in kept(recorder.store)] == ["GET", "POST"]


def test_a_recorder_that_is_not_live_writes_the_log_as_it_closes(tmp_path):
    with closing(Recorder(tmp_path, live=False)) as recorder:
        recorder.add(get("/a"))
        recorder.commit()
        assert not (tmp_path / "requests.jsonl").read_bytes()
    assert recorder.counts.kept == (tmp_path / "requests.jsonl").read_text().count("\n") == 1


def test_bodies_are_kept_for_the_first_of_a_kind_or_on_request(recorder):
    recorder.add(get("/item/1", response_body=b"1"))
    recorder.add(get("/item/2", response_body=b"2"))
    recorder.configure(Policy(store_pages=True))
    recorder.add(get("/item/3", response_body=b"3"))
    recorder.commit()
    assert [recorder.store.response_body(r) for r in recorder.store.records()] == [b"1", None, b"3"]


def test_files_are_private_and_well_formed_after_every_commit(recorder, tmp_path):
    for count, name in enumerate(("one", "two", "three"), 1):
        recorder.add(get(f"/{name}?q=<&>]]>\x01", content_type="\x00<"))
        recorder.commit()
        assert len(lines(tmp_path / "requests.jsonl")) == count
        assert len(ElementTree.parse(tmp_path / "requests.xml").getroot()) == count
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o600}
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o700


def test_a_held_request_does_not_merge_with_a_delivered_one(recorder):
    recorder.add(get("/item/1"))
    recorder.add(get("/item/2", outcome="held", risk="delete"))
    recorder.commit()
    assert [entry.record.risky for entry in kept(recorder.store)] == [False, True]


def test_rebuild_regroups_and_remembers_its_rules(tmp_path):
    with closing(Recorder(tmp_path)) as recorder:
        for number in range(100, 105):
            recorder.add(get(f"/item?id={number}"))
        with pytest.raises(StoreError, match="Another crawl"):
            rebuild(tmp_path)
    assert [line["merged"] for line in lines(tmp_path / "requests.jsonl")] == [4]
    assert rebuild(tmp_path, mode="exact").kept == rebuild(tmp_path).kept == 5


def test_reopening_restores_the_files_and_knows_what_it_has_seen(tmp_path):
    with closing(Recorder(tmp_path)) as recorder:
        for path in ("/item/101", "/item/102", "/about"):
            recorder.add(get(path))
    before = (tmp_path / "requests.jsonl").read_bytes()
    (tmp_path / "requests.jsonl").unlink()
    with closing(Recorder(tmp_path)) as recorder:
        assert (tmp_path / "requests.jsonl").read_bytes() == before
        assert not recorder.add(get("/item/103"))
        recorder.configure(Policy(dedup="exact"))
        assert len(lines(tmp_path / "requests.jsonl")) == 4


def test_a_full_disk_is_named_and_loses_nothing_that_was_committed(recorder):
    recorder.add(get("/a"))
    recorder.commit()
    recorder.store.db.execute("PRAGMA max_page_count = 1")
    recorder.add(get("/b", body=b"x" * 100_000))
    with pytest.raises(StoreError, match="is full"):
        recorder.commit()
    assert len(list(recorder.store.records())) == 1
    recorder.store.db.execute("PRAGMA max_page_count = 10000")
    assert recorder.compact().kept == 2


def test_a_batch_waits_while_another_process_writes(recorder, tmp_path):
    recorder.store.db.execute("PRAGMA busy_timeout = 1")
    recorder.add(get("/a"))
    with Store.open(tmp_path) as other:
        other.db.execute("BEGIN IMMEDIATE")
        recorder.commit()
    assert recorder.compact().kept == 1


def test_a_folder_that_is_not_ours_is_refused_and_left_alone(tmp_path):
    with pytest.raises(StoreError, match="holds no capture"):
        Store.open(tmp_path, create=False)
    (tmp_path / "requests.jsonl").write_text("theirs")
    with pytest.raises(StoreError, match="Choose another folder"):
        Recorder(tmp_path)
    with closing(sqlite3.connect(tmp_path / "capture.db")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="format 99"):
        Recorder(tmp_path)
    (tmp_path / "capture.db").write_text("not a database")
    with pytest.raises(StoreError, match="Cannot read"):
        Recorder(tmp_path)
    assert (tmp_path / "requests.jsonl").read_text() == "theirs"


def test_a_flush_waits_until_a_busy_database_has_taken_the_records(tmp_path):
    async def main():
        recorder.add(get("/waiting"))
        flushing = asyncio.create_task(recorder.flush())
        await asyncio.sleep(0)
        assert not flushing.done()
        other.db.rollback()
        await flushing

    with closing(Recorder(tmp_path)) as recorder, Store.open(tmp_path) as other:
        recorder.store.db.execute("PRAGMA busy_timeout = 0")
        other.db.execute("BEGIN IMMEDIATE")
        asyncio.run(main())
        assert [record.url.rpartition("/")[2] for record in other.records()] == ["waiting"]
