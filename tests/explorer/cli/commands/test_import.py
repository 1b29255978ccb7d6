import gzip
import json
import tracemalloc
from base64 import b64encode
from email import message_from_string

import pytest
from mitmproxy import http
from mitmproxy.io import FlowWriter, tnetstring
from mitmproxy.test import tflow

from explorer.cli import stage_progress
from explorer.errors import UserError
from tests.addon.exports.samples import BINARY, SITE, awkward, export, folder_of, lines_of, record, run
from tests.crawling import Log, crawl

RISKY = ("--risky", "edit,delete,sign-out")
PAGE = {"Accept": "text/html"}
FROM_SHOP = {"Referer": f"{SITE}/", "Sec-Fetch-Site": "cross-site"}


def entry(method, url, headers, answer="", content_type="text/html"):
    pairs = headers.items() if isinstance(headers, dict) else headers
    return {
        "startedDateTime": "2027-01-02T03:04:05.000+01:00",
        "request": {"method": method, "url": url, "headers": [{"name": n, "value": v} for n, v in pairs]},
        "response": {"status": 200, "content": {"mimeType": content_type, "text": answer}},
    }


def har(*entries):
    return json.dumps({"log": {"entries": entries}}).encode()


def imported(tmp_path, content, *flags):
    (tmp_path / "capture").write_bytes(content)
    result = run("import", tmp_path / "capture", "-o", tmp_path / "in", *flags)
    return Log(tmp_path / "in", result.output)


@pytest.mark.parametrize("name", ["har", "burp", "jsonl"])
def test_export_import_and_export_gives_the_same_requests(tmp_path, name):
    records = [*awkward(), record("GET", "https://api.other.test/me", ("Origin", SITE))]
    if name != "burp":
        records.append(record("WS", "wss://shop.test:8443/live", body=BINARY, status=0))
        # Only their pages tell these two apart.
        records += [record("GET", f"{SITE}/p?id={n}", structure=look) for n, look in ((1, 0), (2, 2**64 - 1))]
    first = folder_of(tmp_path / "first", records)
    second = imported(tmp_path, export(first, name, *RISKY).read_bytes()).folder

    def requests(folder):
        lines = lines_of(export(folder, "jsonl", *RISKY))
        for line in lines:
            del line["request"]["headers"]  # `raw` has them, with Host and Content-Length made uniform
        same = ("request", "timestamp", "risk", "outcome")
        return [(line["response"]["status_code"], *map(line.get, same)) for line in lines]

    assert requests(second) == requests(first)
    assert len(requests(first)) == len(records)


def test_assets_third_parties_and_risky_requests_stay_out_of_the_log(tmp_path):
    content = har(
        entry("GET", f"{SITE}/app.js", FROM_SHOP, "fetch('/api/hidden')", "text/javascript"),
        entry("GET", f"{SITE}/#/home", PAGE, '<a href="/next">Next</a>'),
        entry("GET", f"{SITE}/wiki/Node.js", PAGE, "<p>A page</p>"),
        entry("POST", "https://tracker.test/collect", FROM_SHOP),
        entry("OPTIONS", f"{SITE}/rows/1", {"Access-Control-Request-Method": "DELETE"}),
        entry("DELETE", f"{SITE}/rows/1", {}),
        entry("GET", f"{SITE}/logout", PAGE),
        entry("GET", "data:image/png;base64,AAAA", {}),
    )
    log = imported(tmp_path, content)
    assert (log.kept, log.risky) == (["GET /", "GET /wiki/Node.js"], ["DELETE /rows/1", "GET /logout"])
    assert log.entries[0]["timestamp"] == "2027-01-02T02:04:05Z"
    assert "tracker.test (1)" in log.summary
    hints = {json.loads(hint)["url"].removeprefix(SITE) for (hint,) in log.query("SELECT hint FROM hints")}
    assert hints == {"/#/home", "/next", "/wiki/Node.js", "/api/hidden"}


def test_a_scope_names_all_that_is_taken(tmp_path):
    content = har(
        entry("GET", f"{SITE}/", PAGE),
        entry("GET", "https://api.test/me", FROM_SHOP),
        entry("GET", "https://api.test/beat", FROM_SHOP),
    )
    assert imported(tmp_path, content, "--scope", "api.test", "--exclude", "beat").kept == ["GET /me"]


def test_an_import_adds_to_a_folder(tmp_path):
    folder_of(tmp_path / "in", [record("GET", f"{SITE}/old"), record("GET", f"{SITE}/items/1")])
    content = f"\ufeff{SITE}/new\r\n\r\n {SITE}/items/2 \r\n".encode()
    assert imported(tmp_path, content).kept == ["GET /old", "GET /items/1", "GET /new"]


def test_odd_text_cannot_start_another_header_or_request(tmp_path):
    headers = [
        (":path", "/"),
        ("cookie", "a=1"),
        ("X-A", "1\r\n\r\nGET /\udcff"),
        ("cookie", "b=2"),
        ("B\n:", ""),
    ]
    content = har(
        entry("get", "HTTPS://Shop.test:443?q=é b", headers),
        entry("GET /x", f"{SITE}/method", {}),
        entry("GET", "https://shop.test:99999/", {}),
    )
    log = imported(tmp_path, content)
    assert [each["request"]["raw"] for each in log.entries] == [
        "GET /?q=%C3%A9%20b HTTP/1.1\r\nHost: shop.test\r\ncookie: a=1; b=2\r\nX-A: 1    GET / \r\n\r\n"
    ]
    assert "skipped 2, read 1" in log.summary


def test_burps_own_items_with_a_compressed_response(tmp_path):
    request = b"GET /a?b=1 HTTP/2\r\nHost: shop.test:8443\r\n\r\n"
    response = b"HTTP/2 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n"
    response += gzip.compress(b'<a href="/packed">x</a>')
    content = f"""<?xml version="1.1"?><!DOCTYPE items [<!ELEMENT items (item*)>]><items burpVersion="2026.9">
      <item><time>Sat Jan 02 10:00:00 EST 2027</time><url><![CDATA[{SITE}/a?b=1]]></url>
      <request base64="true"><![CDATA[{b64encode(request).decode()}]]></request>
      <response base64="true"><![CDATA[{b64encode(response).decode()}]]></response>
      <comment>delete: later</comment></item>
    </items>"""
    log = imported(tmp_path, content.encode())
    assert (log.kept, log.entries[0]["timestamp"]) == (["GET /a?b=1"], "2027-01-02T15:00:00Z")
    assert log.query("SELECT count(*) FROM hints WHERE hint LIKE '%/packed%'") == [(1,)]


@pytest.mark.parametrize("line_end", ["\r\n", "\n", "\r"])
def test_a_bad_line_is_named_and_the_rest_is_read(tmp_path, line_end):
    lines = [json.dumps({"url": f"{SITE}/a"}), "", "{", "[]", json.dumps({"url": f"{SITE}/b"})]
    log = imported(tmp_path, line_end.join(lines).encode("utf-8-sig"))
    assert log.kept == ["GET /a", "GET /b"]
    assert "line 3 is not a request" in log.summary
    assert "skipped 2, read 2" in log.summary


def test_flow_files_even_when_cut_short(tmp_path):
    upload = tflow.tflow(req=http.Request.make("POST", f"{SITE}/upload", BINARY), resp=True)
    with open(tmp_path / "flows", "wb") as output:
        for flow in (upload, tflow.ttcpflow(), tflow.twebsocketflow(), tflow.tflow()):
            FlowWriter(output).add(flow)
    log = imported(tmp_path, (tmp_path / "flows").read_bytes()[:-50])
    assert log.find("POST", "/upload")[0]["request"]["body_base64"] == b64encode(BINARY).decode()
    assert log.find("WS", "/ws")
    assert "the rest of the flows cannot be read" in log.summary


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no request"),
        (b'{"log": {"entries": [', "not a complete HAR"),
        (b"<items><item><url>", "not readable as Burp XML"),
        (b'<!DOCTYPE items [<!ENTITY a "b">]><items/>', "declares an XML entity"),
        (b'<?xml version="1.0"?><rss><item/></rss>', "it holds <rss>"),
        (har(entry("GET", f"{SITE}/", PAGE)).decode().encode("utf-16"), "UTF-8"),
        (har(entry("GET", "https://api.test/me", FROM_SHOP)), r"api\.test \(1\)\. --scope"),
    ],
)
def test_a_useless_file_is_refused_and_makes_no_folder(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        imported(tmp_path, content)
    assert not (tmp_path / "in").exists()


def test_a_crawl_goes_on_from_an_import_in_its_session(tmp_path, serve):
    site = serve({"/": "<p>No links</p>", "/inner": "<p>Changed since</p>", "/logout": "Bye"})
    signed_in = {**PAGE, "Cookie": "sid=imported"}
    content = har(
        entry("GET", f"{site.url}/inner", signed_in, '<a href="/deep?x=1">More</a>'),
        entry("GET", f"{site.url}/logout", signed_in),
    )
    folder = imported(tmp_path, content).folder
    assert site.seen == []
    assert "GET /deep?x=1" in crawl(site.url, folder, "--resume", "--mode", "static").kept
    assert site.got("/inner")
    assert site.got("/deep")[0].headers.get("Cookie") == "sid=imported"
    assert not site.got("/logout")


def sent_from(url, referer, destination="empty"):
    return entry(
        "GET", url, {"Referer": referer, "Sec-Fetch-Dest": destination, "Sec-Fetch-Site": "cross-site"}
    )


@pytest.mark.parametrize(
    "leftovers", [[], [entry("GET", "https://portal.test/ping", {"Sec-Fetch-Site": "none"})]]
)
def test_a_har_that_begins_with_a_click_on_another_site(tmp_path, leftovers):
    entries = [
        sent_from("https://short.test/x", "https://portal.test/", "document"),
        sent_from(f"{SITE}/", "https://portal.test/", "document"),
        sent_from("https://login.test/auth", "https://portal.test/", "document"),
        sent_from(f"{SITE}/api/orders", f"{SITE}/"),
        sent_from("https://tracker.test/hit", f"{SITE}/"),
        *leftovers,
        sent_from("https://news.test/story", f"{SITE}/", "document"),
    ]
    document = {"_meta": {"entries": []}, "log": {"pages": [{"entries": []}], "entries": entries}}
    assert imported(tmp_path, json.dumps(document, indent=1).encode()).kept == ["GET /", "GET /api/orders"]


def test_a_har_s_params_and_broken_answers_and_a_cut_lose_no_request(tmp_path):
    upload, odd = entry("POST", f"{SITE}/reviews", {}), entry("GET", f"{SITE}/odd", {})
    params = [{"name": "n", "value": 5}, {"name": "f", "fileName": "a.txt", "value": "lamp"}]
    upload["request"]["postData"] = {"mimeType": "multipart/form-data; boundary=X", "params": params}
    odd["response"]["status"] = float("inf")
    log = imported(tmp_path, har(upload, odd, entry("GET", f"{SITE}/cut", {}))[:-40])
    assert log.kept == ["POST /reviews", "GET /odd"]
    assert "not a complete HAR" in log.summary
    form = message_from_string(log.entries[0]["request"]["raw"].partition("\r\n")[2]).get_payload()
    assert [(part.get_filename(), part.get_payload()) for part in form] == [(None, "5"), ("a.txt", "lamp")]


def test_burp_items_without_base64_keep_every_byte(tmp_path):
    def item(path, rest, response):
        return (
            b'<item><url><![CDATA[%b%b]]></url><request base64="false"><![CDATA[POST / HTTP/1.1\r\n%b]]>'
            b'</request><response base64="false"><![CDATA[%b]]></response></item>'
        ) % (SITE.encode(), path, rest, response)

    chunked = b"Transfer-Encoding: chunked\r\n\r\n2;x=y\r\nq=\r\n4\r\nlamp\r\n0\r\nTrailer: 1\r\n\r\n"
    items = item(b"/blob", b"\r\n" + BINARY + b"\r\n]]]]><![CDATA[>", b"HTTP/1.1 200 OK\r\n\r\n\x89PNG\0")
    items += item("/é".encode(), chunked, b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Created\r\n\r\n")
    log = imported(tmp_path, b'<?xml version="1.1"?><items burpVersion="1">%b</items>' % items)
    assert log.query("SELECT url, body, status, headers FROM requests") == [
        (f"{SITE}/blob", BINARY + b"\r\n]]>", 200, "[]"),
        (f"{SITE}/%C3%A9", b"q=lamp", 201, "[]"),
    ]


def test_flows_of_transparent_mode_and_old_sockets_and_a_bad_flow_between(tmp_path):
    flow = tflow.tflow(req=http.Request.make("GET", "https://192.0.2.1:8443/h2"), resp=True)
    flow.request.http_version, flow.request.authority = "HTTP/2.0", "shop.test:8443"
    transparent, socket = flow.get_state(), tflow.twebsocketflow().get_state()
    transparent["client_conn"]["proxy_mode"] = "transparent"
    socket["websocket"]["messages"] = [(1, True, '{"action":"list"}', 1.8e9, False, False)]
    log = imported(tmp_path, b"".join(map(tnetstring.dumps, (transparent, {"version": 999}, socket))))
    assert log.find("GET", "/h2")[0]["request"]["endpoint"] == f"{SITE}/h2"
    assert log.find("WS", "/ws")[0]["request"]["body"] == '{"action":"list"}'
    assert "flow 2 cannot be read" in log.summary


def test_the_json_lines_of_httpx(tmp_path):
    flat = {
        "url": f"{SITE}/a",
        "method": "GET",
        "status_code": 403,
        "body": "<p>No",
        "content_type": "text/html",
    }
    raw = {"request": "GET /b HTTP/1.1\r\nX-A: 1\r\n\r\n", "response": "HTTP/1.1 403 No\r\n\r\n"}
    log = imported(tmp_path, f"{json.dumps(flat)}\n{json.dumps(flat | raw | {'url': f'{SITE}/b'})}".encode())
    assert log.query("SELECT body, status, headers FROM requests") == [
        (b"", 403, "[]"),
        (b"", 403, '[["X-A","1"]]'),
    ]


@pytest.mark.parametrize("line_end", ["\r\n", "\n", "\r"])
def test_burp_items_keep_their_bodies_whatever_the_line_ends(tmp_path, line_end):
    form = '--X\r\nContent-Disposition: form-data; name="note"\r\n\r\nhello\r\n--X--\r\n'
    rests = {
        "/plain": "Content-Length: 3\r\n\r\nq=1",
        "/form": f"Content-Length: {len(form)}\r\n\r\n{form}",
        "/chunked": "Transfer-Encoding: chunked\r\n\r\n2\r\nq=\r\n4\r\nlamp\r\n0\r\n\r\n",
    }
    items = "\r\n".join(
        f"<item><url>{SITE}{path}</url><request><![CDATA[POST {path} HTTP/1.1\r\n{rest}]]></request>"
        "<response><![CDATA[HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<a href=/next>Next</a>]]>"
        "</response></item>"
        for path, rest in rests.items()
    )
    log = imported(tmp_path, f"<items>{items}</items>".replace("\r\n", line_end).encode())
    assert log.query("SELECT body FROM requests") == [(b"q=1",), (form.encode(),), (b"q=lamp",)]
    assert log.query("SELECT 1 FROM hints WHERE hint LIKE '%/next%'")


def test_memory_does_not_grow_with_the_responses(tmp_path):
    imported(tmp_path, f"{SITE}/warm-up".encode())
    paths = [
        f"/{folder}/{number}{suffix}"
        for number in range(200)
        for folder, suffix in (("a", ""), ("b", ".png"))
    ]
    entries = (entry("GET", SITE + path, {}, path.ljust(250_000), "application/pdf") for path in paths)
    (tmp_path / "large").write_bytes(har(*entries))
    tracemalloc.start()
    try:
        assert (
            "imported: 200. Static assets left out: 200"
            in run("import", tmp_path / "large", "-o", tmp_path / "in").output
        )
        assert tracemalloc.get_traced_memory()[1] < (tmp_path / "large").stat().st_size / 3
    finally:
        tracemalloc.stop()


def test_a_long_import_shows_its_stages(tmp_path, monkeypatch):
    monkeypatch.setattr(stage_progress, "_PLAIN_SECONDS", 0)
    shown = imported(tmp_path, f"{SITE}/a\n{SITE}/b".encode()).summary
    assert "Reading: 2 requests\n" in shown and "Storing: 2 requests\nChoosing" in shown
