"""The explorer's traffic, through a real proxy that all these tests share."""

import asyncio
import gzip
import socket
from contextlib import closing
from urllib.parse import urlsplit

import aiohttp
import pytest
from aiohttp import web

from addon.protocol import limits
from addon.protocol.cause import Cause, Control
from addon.protocol.events import LateHints
from addon.protocol.tag import Tag
from addon.storage.store import Store
from explorer.errors import UserError
from tests.addon.rig import DOCUMENT, Rig, begin, lines, send, site_certificate
from tests.sites.server import html
from tests.waiting import until

LINK = Tag(Cause("link"), client="http")
DELETE = Tag(Cause("action", "/list", ("click 'Delete'",), "click", Control("Delete")), 7)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with Rig.start(tmp_path_factory.mktemp("out"), manual=True) as rig:
        yield rig


@pytest.fixture
def site(rig, serve):
    site = serve()
    while rig.records(site):  # the shared store tells the tests' records apart by port
        site = serve()
    rig.arm(site, headers=(("X-Tester", "me"),))
    return site


def leads(rig, site):
    rig.flush()
    with Store.open(rig.proxy.folder) as store:
        return {(lead.kind, urlsplit(lead.url).path) for lead in store.leads() if site.url in lead.url}


def test_the_target_sees_the_users_headers_but_no_cause(rig, site):
    rig.send(f"{site.url}/a?x=1", Tag(Cause("load", "/from"), 3), {"If-None-Match": '"1"'})
    (seen,), (record,), (exchange,) = site.seen, rig.records(site), rig.received()
    assert seen.headers["X-Tester"] == record.request.header("x-tester") == "me"
    assert not {"Via", "If-None-Match"} & set(seen.headers)
    assert (record.request.header("via"), record.page, record.status) == ("", "/from", 200)
    assert (exchange.traffic_id, exchange.outcome, exchange.novel) == (3, "delivered", True)


def test_a_delete_is_held_whatever_its_headers_but_not_on_the_users_port(rig, site):
    rig.send(f"{site.url}/rows/1", DELETE, method="POST", body=b"x=1")
    send(rig.proxy.url, f"{site.url}/notes/1", "DELETE")
    send(rig.proxy.manual_url, f"{site.url}/mine/1", "DELETE")
    assert [seen.path for seen in site.seen] == ["/mine/1"]
    assert [record.outcome for record in rig.records(site)] == ["held", "held", "delivered"]
    risky = [line for line in lines(rig.proxy.folder / "risky.jsonl") if site.url in str(line)]
    assert [line["steps"] for line in risky] == [["click 'Delete'"], [], []]
    assert site.url not in (rig.proxy.folder / "requests.jsonl").read_text()


def test_beyond_the_scope_only_what_a_page_needs_is_fetched(rig, site, serve):
    other = serve({"/data.json": "{}"})
    assert rig.send(f"{other.url}/page", headers=DOCUMENT).status == 204
    rig.send(f"{other.url}/write", method="POST", body=b"a=1")
    rig.send(f"{other.url}/data.json")
    rig.send(f"{other.url}/lib.js")
    rig.send(f"{other.url}/pixel?user=1", headers={"Accept": "image/avif,*/*"})
    assert [seen.path for seen in other.seen] == ["/data.json", "/lib.js"]
    assert not any("X-Tester" in seen.headers for seen in other.seen)
    assert rig.records(other) == []
    assert leads(rig, other) == {("navigation", "/page"), ("write", "/write"), ("data", "/data.json")}


def test_external_reads_carry_no_credentials_and_are_not_logged(rig, site):
    rig.send(
        f"{site.url}/x",
        Tag(Cause("external"), client="http"),
        {"Cookie": "s=1", "Authorization": "Basic eA=="},
    )
    assert not {"Cookie", "Authorization", "X-Tester"} & set(site.seen[0].headers)
    assert rig.records(site) == []


def test_a_preflight_is_answered_here(rig, site):
    asked = {"Origin": "http://app.test", "Access-Control-Request-Method": "PUT"}
    response = rig.send(f"{site.url}/api", headers=asked, method="OPTIONS")
    assert response.getheader("Access-Control-Allow-Methods") == "PUT"
    assert site.seen == rig.records(site) == []


@pytest.mark.parametrize("payload", [b"\x00\x01raw bytes\n", b"SSH-2.0-test\r\n\r\n"])
def test_a_raw_tunnel_reaches_nobody(rig, payload):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        rig.arm(scope=(f"127.0.0.1:{port}",))
        with socket.create_connection(("127.0.0.1", urlsplit(rig.proxy.url).port), timeout=30) as client:
            client.sendall(f"CONNECT 127.0.0.1:{port} HTTP/1.1\r\n\r\n".encode())
            assert b"200" in client.recv(100)
            client.sendall(payload)
            client.shutdown(socket.SHUT_WR)
            while client.recv(1000):
                pass
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_socket_message_is_judged_by_the_cause_before_it(rig, site):
    arrived = []

    async def echo(request):
        await (channel := web.WebSocketResponse()).prepare(request)
        async for message in channel:
            arrived.append(message.data)
            await channel.send_str("ok")
        return channel

    async def talk():
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{site.url}/ws", proxy=rig.proxy.url) as channel,
        ):
            for text in (
                DELETE.encode(),
                '{"op":"remove"}',
                Tag(Cause("load")).encode(),
                '{"op":"subscribe"}',
            ):
                await channel.send_str(text)
            await channel.receive()

    site.routes["/ws"] = echo
    asyncio.run(talk())
    assert arrived == ['{"op":"subscribe"}']
    assert [(r.body, r.outcome) for r in rig.records(site) if r.method == "WS"] == [
        (b'{"op":"remove"}', "held"),
        (b'{"op":"subscribe"}', "delivered"),
    ]


def test_assets_are_stubbed_or_cached_unless_they_take_input(rig, site):
    site.routes |= {"/app.js": "1", "/wiki/Node.js": lambda _: html("<p>A page")}
    assert rig.send(f"{site.url}/logo.jpg?v=3").body.startswith(b"\x89PNG")
    assert "max-age=86400" in rig.send(f"{site.url}/app.js?ver=2").getheader("Cache-Control")
    rig.send(f"{site.url}/thumb.png?file=a")
    rig.send(f"{site.url}/wiki/Node.js", headers=DOCUMENT)
    assert [seen.path for seen in site.seen] == ["/app.js", "/thumb.png", "/wiki/Node.js"]
    assert [urlsplit(record.url).path for record in rig.records(site)] == ["/thumb.png", "/wiki/Node.js"]


def test_closed_shadow_roots_open_for_the_browser(rig, site):
    page = gzip.compress(b'<template shadowrootmode="closed"></template>')
    site.routes["/"] = lambda _: web.Response(
        body=page, content_type="text/html", headers={"Content-Encoding": "gzip"}
    )
    assert b'shadowrootmode="open"' in rig.send(f"{site.url}/", headers=DOCUMENT).body


def test_hints_come_once_and_forms_only_for_the_http_client(rig, site):
    site.routes["*"] = '<a href="/next">Next</a><form action="/find"><input name=q></form>'
    rig.send(f"{site.url}/one", LINK)
    rig.send(f"{site.url}/two", headers=DOCUMENT)
    first, second = (exchange.found for exchange in rig.received())
    assert f"{site.url}/next" in [hint.url for hint in first.hints]
    assert (len(first.forms), second.forms, second.hints) == (1, (), ())
    rig.arm(site, repeat_hints=True)
    rig.send(f"{site.url}/two", headers=DOCUMENT)
    assert rig.received()[0].found.hints


def test_scripts_are_read_late_and_once(rig, site):
    site.routes["/app.js"] = "fetch('/api/orders?page=1')"
    rig.arm(site, repeat_hints=True)
    rig.send(f"{site.url}/app.js?v=1")
    rig.send(f"{site.url}/app.js?v=2")
    (late,) = rig.received(LateHints)
    assert [hint.url for hint in late.hints] == [f"{site.url}/api/orders?page=1"]


def test_a_page_is_handed_over_once_and_not_after_a_write(rig, site):
    site.routes["/"] = lambda _: html("<script>go()</script>", headers={"Set-Cookie": "a=1"})
    fetch, load = LINK, Cause("load")
    rig.send(f"{site.url}/", fetch)
    copy = rig.send(f"{site.url}/", load, DOCUMENT)
    assert (copy.body, copy.getheader("Set-Cookie")) == (b"<script>go()</script>", None)
    assert (len(site.got("/")), len(rig.received()), rig.records(site)[0].count) == (1, 2, 1)
    rig.send(f"{site.url}/", load, DOCUMENT)
    assert len(site.got("/")) == 2

    rig.arm(site, writes="all")
    rig.send(f"{site.url}/", fetch)
    rig.send(f"{site.url}/add", Cause("action"), method="POST", body=b"a=1")
    rig.send(f"{site.url}/", load, DOCUMENT)
    assert len(site.got("/")) == 4


def test_the_http_client_borrows_the_browsers_tokens_for_that_origin_only(rig, site, serve):
    other = serve()
    rig.arm(site, other)
    rig.send(f"{site.url}/api/me", headers={"Authorization": "Bearer t", "X-CSRF-Token": "c"})
    rig.send(f"{site.url}/api/list", LINK)
    rig.send(f"{other.url}/api/list", LINK)
    rig.arm(site)
    rig.send(f"{site.url}/api/later", LINK)
    assert (site.seen[1].headers["Authorization"], site.seen[1].headers["X-CSRF-Token"]) == ("Bearer t", "c")
    assert "Authorization" not in {*other.seen[0].headers, *site.seen[2].headers}


def test_failures_say_what_went_wrong(rig, serve, tmp_path):
    secure = serve(tls=site_certificate(tmp_path)[0])
    with socket.socket() as unopened:
        unopened.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unopened.getsockname()[1]}"
        rig.arm(secure, scope=(address,))
        assert rig.send(f"http://{address}/").status == rig.send(f"{secure.url}/").status == 502
    assert [e.reason.partition(":")[0] for e in rig.received()] == ["refused", "certificate"]


def test_a_request_is_on_disk_before_its_answer_and_counted_once(rig, site):
    answer = asyncio.Event()

    async def slow(_):
        while not answer.is_set():
            await asyncio.sleep(0.02)
        return "late"

    site.routes["/slow"] = slow
    with closing(begin(rig.proxy.url, f"{site.url}/slow")) as connection:
        until(lambda: f"{site.url}/slow" in (rig.proxy.folder / "requests.jsonl").read_text())
        answer.set()
        assert connection.getresponse().read() == b"late"
    assert [(r.outcome, r.status, r.count) for r in rig.records(site)] == [("delivered", 200, 1)]
    assert rig.received()[0].novel


def test_an_event_stream_flows_and_holds_no_slot(rig, site):
    async def events(request):
        await (response := web.StreamResponse(headers={"Content-Type": "text/event-stream"})).prepare(request)
        await response.write(b"data: 1\n\n")
        await asyncio.sleep(100)

    site.routes["/events"] = events
    rig.arm(site, concurrency=1)
    with closing(begin(rig.proxy.url, f"{site.url}/events")) as connection:
        assert connection.getresponse().readline() == b"data: 1\n"
        assert [record.status for record in rig.records(site)] == [200]
        assert rig.send(f"{site.url}/next").status == 200


def test_what_is_past_a_limit_is_cut_short(rig, site):
    async def endless(request):
        await (response := web.StreamResponse(headers={"Content-Type": "text/html"})).prepare(request)
        while True:
            await response.write(b" " * limits.MEGABYTE)

    bomb = gzip.compress(b" " * limits.MEGABYTE * 40, 1)
    site.routes["/endless"] = endless
    site.routes["/bomb"] = lambda _: web.Response(
        body=bomb, content_type="text/plain", headers={"Content-Encoding": "gzip"}
    )
    assert rig.send(f"{site.url}/endless").status == 502
    assert len(rig.send(f"{site.url}/bomb").body) == limits.STORED_BODY
    assert rig.send(f"{site.url}/long?{'a' * limits.URL_LENGTH}").status == 414
    assert [urlsplit(record.url).path for record in rig.records(site)] == ["/endless", "/bomb"]


@pytest.mark.parametrize(
    "text",
    [rb'{"action":"delete\ud800","\udfff":"/a/\ud800?b=1"}', b"[" * 100_000, b"\xed\xa0\x80=\xff&op=\x00"],
    ids=["surrogate", "deep", "binary"],
)
@pytest.mark.parametrize("kind", ["application/json", "application/x-www-form-urlencoded", "text/html"])
def test_malformed_text_is_recorded_and_reported_like_any_other(rig, site, text, kind):
    site.routes["*"] = lambda _: web.Response(body=text, content_type=kind, headers={"Location": "//[x"})
    url = f"{site.url}/%ED%A0%80/%ff?do=%ED%A0%80"
    rig.send(url)
    rig.send(url, Cause("action"), {"Content-Type": kind, "X-Name": b"\xff"}, method="POST", body=text)
    assert [record.body for record in rig.records(site)] == [b"", text]
    assert len(rig.received()) == 2
    assert rig.run(rig.proxy.compact()).kept


def test_shells_and_missing_well_known_files_are_not_stored_but_other_answers_are(rig, site):
    login = "<form><input type=password name=p></form>"
    site.routes |= {
        "*": lambda _: html("<div id=app></div><script src=/app.js></script>"),
        "/api/part": "<li>One",
        "/in": login,
        "/api/me": login,
    }
    site.routes |= {"/gone": lambda _: web.Response(status=404), "/sitemap.xml": "<urlset/>"}
    guess = Tag(Cause("hint"), client="http")
    for path in ("/", "/in", "/robots.txt", "/sitemap.xml"):
        rig.send(site.url + path, LINK)
    for path in ("/api/wrong", "/gone", "/api/part", "/api/me"):
        rig.send(site.url + path, guess)
    rig.send(f"{site.url}/cart", guess, DOCUMENT)
    logged = [urlsplit(record.url).path for record in rig.records(site)]
    assert logged == ["/", "/in", "/sitemap.xml", "/gone", "/api/part", "/api/me", "/cart"]


def test_a_page_with_no_script_is_not_taken_for_the_start_page_of_an_application(rig, site):
    site.routes |= {"/status": "ready", "/api/state": "empty"}
    rig.send(f"{site.url}/status", LINK)
    rig.send(f"{site.url}/api/state", Tag(Cause("hint"), client="http"))
    assert [urlsplit(record.url).path for record in rig.records(site)] == ["/status", "/api/state"]


def test_a_login_form_in_place_gives_way_to_the_real_answer(rig, site):
    login = '<form><INPUT name="p" TYPE="password"></form>'
    for answer in (login, "<p>Orders", login):
        site.routes["/orders"] = answer
        rig.send(f"{site.url}/orders", LINK)
    for answer in (login, lambda _: web.Response(status=302)):
        site.routes["/notes/add"] = answer
        rig.send(f"{site.url}/notes/add", method="POST", body=b"text=a")
    page, write = rig.records(site)
    with Store.open(rig.proxy.folder) as store:
        assert (store.response_body(page), page.count, write.status) == (b"<p>Orders", 3, 302)


def test_nothing_changes_the_log_after_it_is_compacted(rig, site):
    site.routes["/poll"] = lambda _: asyncio.sleep(100)
    with closing(begin(rig.proxy.url, f"{site.url}/poll")):
        until(lambda: site.seen)
        rig.run(rig.proxy.compact())
    written = (rig.proxy.folder / "requests.jsonl").stat().st_mtime_ns
    with pytest.raises(ConnectionError):
        rig.send(f"{site.url}/late")
    rig.run(rig.proxy.compact())
    assert (rig.proxy.folder / "requests.jsonl").stat().st_mtime_ns == written
    assert [record.outcome for record in rig.records(site)] == ["failed"]


def test_a_bad_policy_is_refused_and_the_last_one_stands(rig, site):
    with pytest.raises(UserError, match="not a scope entry"):
        rig.arm(scope=("not a host",))
    assert rig.send(f"{site.url}/", headers=DOCUMENT).body == b"ok"
