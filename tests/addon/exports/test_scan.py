"""Real sqlmap, run by the exported script against servers of our own."""

import json
import os
import re
import secrets
import sqlite3
import subprocess
from base64 import b64decode, b64encode
from urllib.parse import quote, unquote

import pytest
from aiohttp import web

from dedup import read_capture
from tests.addon.exports.samples import COOKIE, FORM, JSON, SITE, export, folder_of, record
from tests.addon.rig import site_certificate
from tests.crawling import BIN

QUICK = ("--skip-waf", "--skip-heuristics", "--ignore-proxy", "--disable-coloring")
TOKEN_FORM = '<form method="post"><input type="hidden" name="csrf_token" value="{}"><input name="id"></form>'


def scan(tmp_path, records, *flags):
    script = export(folder_of(tmp_path / "my, out", records), "sqlmap") / "scan.sh"
    environment = {**os.environ, "SQLMAP": str(BIN / "sqlmap"), "HOME": str(tmp_path)}
    command = ["sh", script, *QUICK, *flags]
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=True).stdout


def test_sqlmap_sends_every_request_as_it_was(tmp_path, serve):
    plain, secure = serve(), serve(tls=site_certificate(tmp_path / "tls")[0])
    records = [
        # In one run, sqlmap would take the second of each pair for a duplicate.
        record("GET", f"{secure.url}/do?action=view"),
        record("GET", f"{secure.url}/do?action=list"),
        record("POST", f"{plain.url}/notes", FORM, body="text=%C3%A9&n=1"),
        record("PUT", f"{plain.url}/notes", FORM, body="text=%C3%A9&n=2"),
        record("PATCH", f"{secure.url}/api", JSON, body='{"text":"é ### Conversation"}'),
        record("GET", f"{plain.url}/items/7.html"),
    ]
    output = scan(tmp_path, records, "--test-filter=NONE")
    seen = {
        (each.method, site.url + each.target, each.body, each.headers["Cookie"], each.host)
        for site in (plain, secure)
        for each in site.seen
    }
    assert seen >= {(each.method, each.url, each.body, COOKIE[1], each.url.split("/")[2]) for each in records}
    assert output.endswith("sqlmap found no injection.\n")


def look_up(number):
    db = sqlite3.connect(":memory:")
    try:
        rows = db.execute(f"SELECT name FROM (SELECT 7 id, 'Lamp' name) WHERE id = {number}").fetchall()
    except sqlite3.Error:
        rows = []
    db.close()
    return "<h1>In stock</h1><p>Lamp, brass, with a green shade</p>" if rows else "<h1>No such thing</h1>"


def test_sqlmap_finds_planted_injections(tmp_path, serve):
    tokens = set()

    def form(_):
        tokens.add(token := secrets.token_hex(8))
        return TOKEN_FORM.format(token)

    def protected(request):
        fields = request["seen"].form
        if fields.get("csrf_token") not in tokens:
            return web.Response(status=403)
        tokens.remove(fields["csrf_token"])
        return look_up(fields["id"])

    site = serve(
        {
            "/find": lambda request: look_up(request.query["id"]),
            "/api": lambda request: look_up(json.loads(request["seen"].body)["item"]["id"]),
            "/form": form,
            "/stock": protected,
            "*": lambda request: look_up(unquote(request.raw_path.split("/")[2])),
        }
    )
    records = [
        record("GET", f"{site.url}/find?id=7", ("accept", "image/*,*/*")),
        record("POST", f"{site.url}/api", JSON, body='{"item":{"id":"7"},"glob":"*"}'),
        record("GET", f"{site.url}/items/7/reviews"),
        record("GET", f"{site.url}/form", answer=TOKEN_FORM.format("spent").encode()),
        record("POST", f"{site.url}/stock", FORM, body="csrf_token=spent&id=7", page=f"{site.url}/form"),
    ]
    output = scan(tmp_path, records, "--technique=B", "--dbms=sqlite", "--string=In stock")
    assert [line.split()[1] for line in output.splitlines() if line.startswith("Injectable: ")] == [
        "00001-GET-find",
        "00002-POST-api",
        "00003-GET-items-7-reviews-path",
        "00004-POST-stock",
    ]


def test_path_variables_are_marked_in_a_copy_so_that_the_query_is_tested_too(tmp_path):
    records = [record("GET", f"{SITE}/a*/12/b/34.json?q=*"), record("GET", f"{SITE}/about")]
    items = read_capture(export(folder_of(tmp_path / "out", records), "sqlmap-xml").read_bytes()).records
    assert [request_line(each.source) for each in items] == [
        f"GET {SITE}/a%2A/12/b/34.json?q=%2A HTTP/1.1",
        f"GET {SITE}/a%2A/12*/b/34*.json?q=%2A HTTP/1.1",
    ]


def request_line(item):
    return b64decode(item.split(b"CDATA[")[1].split(b"]")[0]).decode().splitlines()[0]


@pytest.mark.parametrize(
    "page",
    [
        record("GET", f"{SITE}/form", answer=b"<p>The token comes from a script.</p>"),
        record("GET", f"{SITE}/form", answer=TOKEN_FORM.encode(), risk="delete"),
        record("POST", f"{SITE}/form", answer=TOKEN_FORM.encode()),
        record("GET", "https://other.test/form", answer=TOKEN_FORM.encode()),
    ],
)
def test_no_token_is_named_where_sqlmap_could_not_or_should_not_fetch_it(tmp_path, page):
    post = record("POST", f"{SITE}/stock", FORM, body="csrf_token=a&id=7", page=page.url)
    script = (export(folder_of(tmp_path / "out", [page, post]), "sqlmap") / "scan.sh").read_text()
    assert "scan 00001-POST-stock " in script and "--csrf-token" not in script


def test_an_input_is_tested_once_for_each_function_and_inside_its_value(tmp_path):
    queries = (
        "action=view&id=1&offset=3",
        "action=view&id=1&limit=2",
        "action=list&id=1",
        "print",
        "s=eyJza3UiOjF9",
        "r=(g:(from:now))",
    )
    folder = folder_of(tmp_path / "out", [record("GET", f"{SITE}/do?{query}") for query in queries])
    script = (export(folder, "sqlmap") / "scan.sh").read_text()
    runs = [line.split()[2:-1] for line in script.splitlines() if line.startswith("scan 0")]
    assert sorted(runs) == [
        *[[]] * 4,
        ["--skip=action,id"],
        ["-p", "r.g.from", "--preprocess=repack.py"],
        ["-p", "s.sku", "--preprocess=repack.py"],
    ]
    assert {"sku", "g", "from"} <= set(export(folder, "params").read_text().split())


def packed(text):
    return b64encode(text.encode()).decode()


def test_sqlmap_reaches_nested_values_and_nothing_else_changes(tmp_path, serve):
    def from_rison(request):
        value = re.fullmatch(r"\(a:!\(x,!t\),by:\(id:(?:7|'((?:[^'!]|!.)*)')\)\)", request.query["q"])[1]
        return look_up(re.sub("!(.)", r"\1", value or "7"))

    def from_layers(request):
        state = json.loads(b64decode(json.loads(request["seen"].body)["state"]))
        return look_up(json.loads(state["filter"])["ids"][1])

    def from_part(request):
        return look_up(json.loads(request["seen"].body.split(b"\r\n")[3])["sku"])

    site = serve(
        {
            "/rison": from_rison,
            "/layers": from_layers,
            "/part": from_part,
            "/form": lambda request: look_up(b64decode(request["seen"].form["key"]).decode()),
        }
    )
    layers = json.dumps({"state": packed(json.dumps({"filter": '{"ids": [1, 7], "csrf_token": "a*"}'}))})
    part = '--b\r\nContent-Disposition: form-data; name="doc"\r\n\r\n{"sku":"7"}\r\n--b--\r\n'
    records = [
        record("GET", f"{site.url}/rison?q=(a:!(x,!t),by:(id:7))"),
        record("POST", f"{site.url}/layers", JSON, body=layers),
        record("POST", f"{site.url}/part", ("content-type", "multipart/form-data; boundary=b"), body=part),
        record("POST", f"{site.url}/form", FORM, body=f"key={quote(packed('7'))}"),
    ]
    scan(tmp_path, records, "--technique=B", "--dbms=sqlite", "--string=In stock")
    logs = "".join(log.read_text() for log in tmp_path.rglob("*-nested/*/log"))
    assert set(re.findall(r"Parameter: (\S+)", logs)) == {
        "q.by.id",
        "state.filter.ids.2",
        "doc.sku",
        "key.value",
    }
    assert not [each for each in site.seen if "gillnet" in f"{each.target}{each.headers}{each.body}".lower()]
    assert {each.target for each in site.got("/layers")} == {"/layers"}
    assert {"filter", "ids", "by"} <= set(export(tmp_path / "my, out", "params").read_text().split())
