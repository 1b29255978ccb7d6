import json

from aiohttp import web
from msgspec.structs import replace

from addon.protocol.cause import Cause
from addon.protocol.records import Record
from addon.storage.unconfirmed import find_unconfirmed
from dedup import Request
from tests.crawling import crawl, gillnet
from tests.dedup.helpers import names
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


CALLS = """<script src="/app.js"></script>"""
SCRIPT = """
const send = body => [
  fetch('/api/teams'), fetch('/api/teams/' + id), fetch('/api/hooks'), fetch('/api/hooks/' + id),
  fetch('/api/teams', {method: 'POST', body}), fetch('/api/teams/' + id, {method: 'PUT', body}),
  fetch('/api/hooks/' + id, {method: 'DELETE'}), fetch('/api/jobs/' + id, {method: 'DELETE'}),
  fetch('/moved'), fetch('/admin/__fk__/change'),
];
const pages = ['/panel/aa/', '/panel/bb/', '/panel/cc/', '/panel/dd/', '/find?a=1&amp;b=2'];
"""
TEAM = {"id": "7f3c1a52-9d0e-4b6a-8c21-5e4f0a9b7d13", "name": "Blue", "size": 3, "members": [{"id": 5}]}
PANEL = "".join(f"<p class={name!r}>" for name in names(60)) + "<input name=q>"


def api(request):
    data = {"/api/teams": [TEAM], f"/api/teams/{TEAM['id']}": TEAM, "/api/hooks": [], "/find": {}}
    if request.path in data:
        return web.json_response(data[request.path])
    if request.path == "/moved":
        return web.Response(status=302, headers={"Location": "/nowhere"})
    return PANEL if request.path.startswith(("/panel/", "/admin/")) else web.Response(status=404)


def test_guesses_from_a_script_get_real_ids_and_bodies_and_their_first_tries_leave_the_log(tmp_path):
    broken = "openapi: 3.0.0\npaths: [\n"
    site = Site(
        {
            "/": CALLS + '<a href="/panel/">Panel</a> <a href="/spec.yaml">API</a>',
            "/app.js": lambda _: web.Response(text=SCRIPT, content_type="text/javascript"),
            "/spec.yaml": lambda _: web.Response(text=broken, content_type="application/yaml"),
            "*": api,
        }
    )
    try:
        log = crawl(site.url, tmp_path, "--mode", "static")
    finally:
        site.close()
    team = f"/api/teams/{TEAM['id']}"
    assert sorted(log.risky) == ["POST /api/teams", f"PUT {team}"]
    assert json.loads(log.find("PUT", team)[0]["request"]["body"]) == TEAM
    new = json.loads(log.find("POST", "/api/teams")[0]["request"]["body"])
    assert new == {"name": "gillnet", "size": 3, "members": []}
    assert {seen.method for seen in site.seen} == {"GET"}
    assert "GET /find?a=1&b=2" in log.kept
    assert {path for path in log.paths if path.startswith(("/panel", "/admin", "/nowhere"))} == {"/panel/"}
    [(page, detail)] = log.query("SELECT page, detail FROM gaps")
    assert page.endswith("/spec.yaml") and "an API description in invalid YAML" in detail


def test_a_held_read_shares_the_fate_of_the_guesses_beside_it():
    def guesses(folder, status, count):
        made = [
            Record(method="GET", url=f"http://a.test/{folder}/{name}", status=status) for name in names(count)
        ]
        made += [
            Record(method=method, url=f"http://a.test/{folder}/drop", outcome="held")
            for method in ("GET", "POST")
        ]
        return [replace(each, cause="hint") for each in made]

    made = guesses("denied", 403, 3) + guesses("manual", 404, 20) + guesses("few", 404, 3)
    records = [replace(each, id=number) for number, each in enumerate(made)]
    dropped = [records[number] for number in sorted(find_unconfirmed(records))]
    assert [f"{each.method} {each.url}" for each in dropped if each.outcome == "held"] == [
        "GET http://a.test/denied/drop",
        "GET http://a.test/manual/drop",
    ]


def test_the_best_informed_try_at_a_guess_stays_even_if_it_went_first():
    def tried(number, path, known):
        cause = Cause("hint", guess="a", known=known)
        return Record.of(Request("DELETE", "http://a.test" + path), cause, outcome="held", id=number)

    assert list(find_unconfirmed([tried(1, "/users/ann", 9), tried(2, "/users/1", 2)])) == [2]


def unconfirmed_writes(answers, *writes):
    """`answers` has the fields of what was read, by path."""
    read = {"method": "GET", "status": 200, "content_type": "application/json", "structure": 5}
    made = [Record(url="http://a.test" + path, **read | fields) for path, fields in answers.items()]
    for method, path in map(str.split, writes):
        cause = Cause("hint", guess=method + path)
        made.append(Record.of(Request(method, "http://a.test" + path), cause, outcome="held"))
    dropped = find_unconfirmed([replace(each, id=number) for number, each in enumerate(made)])
    return [write for number, write in enumerate(writes, len(answers)) if number in dropped]


def test_a_sample_id_is_believed_only_where_records_have_numbers():
    writes = "DELETE /jobs/1", "POST /jobs/1/runs", "DELETE /hooks/1", "POST /jobs"
    assert unconfirmed_writes({f"/teams/{TEAM['id']}": {}}, *writes) == list(writes[:3])
    assert unconfirmed_writes({"/echo/1": {"cause": "hint"}}, *writes) == list(writes[:3])
    assert unconfirmed_writes({"/teams/7": {}, "/hooks": {"structure": 0}}, *writes) == ["DELETE /hooks/1"]


def test_a_write_to_a_listed_id_that_was_not_found_is_unconfirmed():
    team = f"/teams/{TEAM['id']}"
    answers = {"/teams": {}, team: {"status": 404}, "/teams/import": {"status": 404}}
    assert unconfirmed_writes(answers, f"POST {team}/members", "POST /teams/import") == [
        f"POST {team}/members"
    ]


def test_a_method_that_the_server_does_not_list_is_unconfirmed():
    answers = {"/teams": {"response_headers": (("Allow", "GET, POST"),)}}
    assert unconfirmed_writes(answers, "POST /teams", "DELETE /teams", "DELETE /jobs") == ["DELETE /teams"]
