import json

from aiohttp import web

from tests.crawling import crawl, gillnet
from tests.sites.server import Site

HOME = """<main><a href="gone">Gone</a> <a href="/guarded">Guarded</a>
<a href="/issues?poster={username}">Mine</a> <a href="/spec.json">API</a> <a href="/site/">Site</a></main>"""
FRONT = '<nav><a href="news/">News</a> <a href="team/">Team</a></nav>'
DESCRIBED = ("/api/missing", "/api/broken", "/api/fine", "/closed/a/x", "/closed/a/y", "/closed/a/z")
STATUSES = {"/api/broken": 500, "/api/fine": 200, "/issues": 200, "/guarded": 403}


def answer(request):
    if request.path.startswith("/site/"):
        return FRONT
    return web.Response(status=STATUSES.get(request.path, 403 if "closed" in request.path else 404))


def test_guesses_that_were_not_borne_out_are_reported_and_exported_but_not_logged(tmp_path):
    spec = {"openapi": "3.0.0", "paths": {path: {"get": {}} for path in DESCRIBED}}
    site = Site({"/": HOME, "/spec.json": json.dumps(spec), "*": answer})
    try:
        log = crawl(site.url, tmp_path, "--mode", "static")
    finally:
        site.close()
    own = {"/", "/gone", "/guarded", "/spec.json", "/site/", "/site/news/", "/site/team/"}
    assert log.paths == own | {"/api/broken", "/api/fine"}
    assert log.kept[0] == "GET /api/broken"
    assert "Left out as unconfirmed" in gillnet("export", tmp_path, "-f", "urls").stderr
    lines = map(json.loads, gillnet("export", tmp_path, "-f", "jsonl", "--unconfirmed").stdout.splitlines())
    why = {line["request"]["endpoint"].removeprefix(site.url): line.get("unconfirmed") for line in lines}
    assert why["/api/missing"] == "a guess that was answered 404"
    assert why["/closed/a/x"] == "a guess that was answered 403, like its siblings"
    assert why["/site/news/team/"] == "it echoes a relative link"
    assert "it has a placeholder" in why.values()
    assert "it echoes a relative link" in (tmp_path / "report.html").read_text()
