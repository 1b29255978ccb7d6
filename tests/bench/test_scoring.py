"""The rules by which benchmarks count."""

import pytest

from dedup import Request
from tests.bench.apps import endpoints
from tests.bench.crawlers import Sighting
from tests.bench.score import hash_routes, recorded_paths

ORIGIN = "http://127.0.0.1:1"


def asked(target, method="GET", body=b""):
    return Sighting(Request(method, ORIGIN + target, body=body))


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
    assert endpoints.missed([endpoints.Endpoint(line)], [sighting.request]) == ([] if hit else [line])


def test_a_course_path_must_be_reached_not_mentioned(tmp_path):
    assert recorded_paths([asked("/go?to=/score/a"), asked("/score/b?x=1")], ORIGIN) == {"/go", "/score/b"}
    (tmp_path / "out").mkdir()
    (tmp_path / "out/requests.jsonl").write_text(f'{{"page": "{ORIGIN}/app/index.html#!/deep.found"}}\n')
    assert hash_routes(tmp_path) == {"/app/deep.found"}
