import json
import re

import pytest
from aiohttp import web

from explorer.frontier.real_ids import RealIds
from explorer.tasks.task import Result
from tests.crawling import crawl
from tests.dedup.helpers import names
from tests.explorer.builders import hinted
from tests.sites.server import Site

BOARD = "7f3c1a52-9d0e-4b6a-8c21-5e4f0a9b7d13"
CARDS = f"/api/teams/blue/boards/{BOARD}/cards"
ANSWERS = {
    # The first team has no boards, and each record has fields that do not name it.
    "/api/teams": {"total": 2, "items": [{"id": 5, "slug": "red", "name": "Red"}, {"id": 6, "slug": "blue"}]},
    "/api/teams/red": {"id": 5},
    "/api/teams/red/boards": [],
    "/api/teams/blue/boards": {"data": [{"id": 31, "ref": BOARD}]},
    f"/api/teams/blue/boards/{BOARD}": {"id": 31},
    CARDS: [{"id": 9001, "number": 412}],
    f"{CARDS}/412": {"id": 9001},
    f"{CARDS}/412/history": [],
    "/api/me/repos": [{"id": 3, "name": "notes", "owner": {"id": 8, "login": "ann"}}],
    "/api/repos/ann/notes": {"id": 3},
    "/api/labels": [{"id": 77, "name": "bug"}],  # which the description does not have
    "/api/labels/bug": {"id": 77},
}
TYPES = {"board": {"type": "string", "format": "uuid"}, "card": {"type": "integer"}}
CARD = "/teams/{team}/boards/{board}/cards/{card}"
OPERATIONS = {
    f"{CARD}/history": "get",
    CARD: "get put delete",
    "/teams/{team}/boards/{board}/cards": "get post",
    "/teams/{team}/boards/{board}": "get",
    "/teams/{team}/boards": "get",
    "/teams/{team}": "get",
    "/teams": "get",
    "/repos/{owner}/{repo}": "get",
    "/me/repos": "get",
    "/labels/{label}": "get",
}
BODY = {"content": {"application/json": {"schema": {"properties": {"labelId": {"type": "integer"}}}}}}


def described(path, methods):
    names = re.findall(r"\{(\w+)\}", path)
    parameters = [
        {"in": "path", "name": name, "schema": TYPES.get(name, {"type": "string"})} for name in names
    ]
    operations = {method: {"requestBody": BODY} if method in "put post" else {} for method in methods.split()}
    return {"parameters": parameters, **operations}


def answer(request):
    return web.json_response(ANSWERS.get(request.path, {}), status=200 if request.path in ANSWERS else 404)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    paths = {path: described(path, methods) for path, methods in OPERATIONS.items()}
    spec = json.dumps({"openapi": "3.0.0", "servers": [{"url": "/api"}], "paths": paths})
    site = Site({"/": '<a href="/spec.json">API</a>', "/spec.json": spec, "*": answer})
    try:
        yield site, crawl(site.url, tmp_path_factory.mktemp("out"), "--mode", "static")
    finally:
        site.close()


def test_every_operation_is_logged_with_ids_that_exist(crawled):
    _, log = crawled
    lines = [line for line in log.kept + log.risky if " /api/" in line]
    assert {line.split()[1] for line in lines} <= set(ANSWERS)
    for path, methods in OPERATIONS.items():
        for method in methods.upper().split():
            pattern = re.sub(r"\{\w+\}", "[^/]+", f"{method} /api{path}")
            assert any(re.fullmatch(pattern, line) for line in lines), pattern


def test_writes_get_real_ids_and_are_still_held(crawled):
    site, log = crawled
    assert sorted(log.risky) == [f"DELETE {CARDS}/412", f"POST {CARDS}", f"PUT {CARDS}/412"]
    assert json.loads(log.find("POST", CARDS)[0]["request"]["body"]) == {"labelId": 77}
    assert {seen.method for seen in site.seen} == {"GET"}


def test_an_api_that_denies_every_read_gives_no_ids_until_one_works():
    ids = RealIds()
    for name in names(13):
        ids.holds(hinted(f"/api/{name}", "openapi", template=f"/{name}"))
    *denied, last = (task for _, task in ids.next_round())
    for task in denied:
        assert not ids.is_denied
        ids.learn(task, Result(status=403))
    assert ids.is_denied
    ids.learn(last, Result(status=200))
    assert not ids.is_denied
