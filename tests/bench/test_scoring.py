"""The rules by which benchmarks count."""

import math

import pytest

from dedup import Request
from tests.bench import coverage
from tests.bench.crawlers import Sighting
from tests.bench.damage import damage, mariadb_rows
from tests.bench.report import time_to_reach
from tests.bench.score import hash_routes, recorded_paths

ORIGIN = "http://127.0.0.1:1"


def asked(target, method="GET", body=b"", time=None, status=0):
    return Sighting(Request(method, ORIGIN + target, body=body), time, status)


@pytest.mark.parametrize(
    ("line", "hit"),
    [
        ("POST /post/{id}/* action=edit|save ids* !draft", True),
        ("POST /post/{id}/title empty=", True),
        ("GET /post/{id}/title", False),
        ("POST /post/{id}", False),
        ("POST /post/7/{id}", False),
        ("POST /post/7/title action=edit", False),
        ("POST /post/7/title !action", False),
    ],
)
def test_endpoint_notation(line, hit):
    sighting = asked("/post/7/title?empty=", "POST", b"action=save&ids[]=1")
    assert coverage.missed([coverage.Endpoint(line)], [sighting]) == ([] if hit else [line])


def test_guesses_and_assets_score_nothing():
    real = [asked("/item/1?a=1", status=200), asked("/item/2", "DELETE")]
    rest = [asked("/item/3", status=404), asked("/item/3"), asked("/guess?a=1"), asked("/item/1?file=a.css")]
    assert coverage.routed(real + rest, ORIGIN, [r"/item/\d+"], "file=") == real


def test_a_request_counts_once_from_when_it_first_appeared(tmp_path):
    seen = [asked("/find?q=a", time=101), asked("/find?q=a", time=103), asked("/plain", time=101)]
    logged = [asked("/find?q=a", time=103), asked("/remove?id=1", "POST", time=105)]
    seen.append(asked("/unlogged?id=1", time=102))
    for by_log_alone, found in ((True, [1, 5]), (False, [1, 2, 5])):
        coverage.Traffic(seen, logged, by_log_alone, started=100, wall=9).save(tmp_path)
        assert coverage.Traffic.load(tmp_path).discoveries() == {"found": found, "found_at_server": [1, 2]}
    assert [time_to_reach(count, [{"found": [1, 5]}]) for count in range(4)] == [0, 1, 5, math.inf]


def test_only_changes_to_existing_lasting_data_are_damage():
    row = {"name": "a", "seen": 1}
    before = {
        "users": {1: row, 2: row, 3: row, 4: {"name": "cache"}},
        "sessions": {1: row},
        "notes": {1: row},
    }
    after = {"users": {1: {"name": "a", "seen": 2}, 2: {"name": "b", "seen": 1}, 5: row}}
    volatile = {"tables": ["sessions"], "columns": ["users.seen"], "rows": {"users.name": "cache"}}
    fates = {"users: changed name": 1, "users: deleted": 1, "notes: deleted": 1}
    assert damage(before, after, volatile) == fates


def test_a_dump_with_control_characters_is_read_whole():
    dump = """<mysqldump><database name="site">
        <table_structure name="t"><field Field="id" Key="PRI"/></table_structure>
        <table_data name="t">
        <row><field name="id">1</field><field name="v">\x01&lt;</field></row></table_data>
        </database></mysqldump>"""
    assert mariadb_rows(dump, "site")["t"] == {("1",): {"id": "1", "v": r"'\x01'<"}}


def test_a_course_path_must_be_reached_not_mentioned(tmp_path):
    assert recorded_paths([asked("/go?to=/score/a"), asked("/score/b?x=1")], ORIGIN) == {"/go", "/score/b"}
    (tmp_path / "out").mkdir()
    (tmp_path / "out/requests.jsonl").write_text(f'{{"page": "{ORIGIN}/app/index.html#!/deep.found"}}\n')
    assert hash_routes(tmp_path) == {"/app/deep.found"}
