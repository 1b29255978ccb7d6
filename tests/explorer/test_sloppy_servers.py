"""What Chromium can read, Gillnet can read; and what it cannot read is a failure."""

import gzip
import time
import zlib
from contextlib import closing

import pytest

from addon.protocol.tag import Tag
from tests.addon.rig import LOAD, Mitmdump, Rig, begin, send
from tests.crawling import crawl
from tests.sites.raw import CLOSE, RESET, RawSite, plain

OK, HTML = b"HTTP/1.1 200 OK\r\n", b"Content-Type: text/html\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n"
TAGGED = {"Via": Tag(LOAD).encode()}


def length(body, name=b"Content-Length"):
    return b"%s: %d\r\n" % (name, len(body))


def sized(*lines, first=OK):
    return lambda body: first + HTML + b"".join(lines) + length(body) + b"\r\n" + body


def chunks(body, ending=b"0\r\n\r\n"):
    return b"%x\r\n%s\r\n%s" % (len(body), body, ending)


def coded(coding, pack):
    return lambda body: sized(b"Content-Encoding: %s\r\n" % coding)(pack(body))


SLOPPY = {
    "space-before-colon": sized(b"X-Frame-Options : DENY\r\n"),
    "space-in-name": sized(b"Powered By: appliance\r\n"),
    "no-colon": sized(b"just some words\r\n", b": nameless\r\n"),
    "folded": sized(b"X-Long: one\r\n\ttwo\r\n"),
    "control-bytes": sized(b"X-Odd: a\x01b\xe9\rX-Next: 1\r\n"),
    "many-headers": sized(b"X-Filler: 1\r\n" * 300),
    "type-twice": sized(HTML),
    "lower-case-status": sized(first=b"http/1.1 200 ok\r\n"),
    "no-reason": sized(first=b"HTTP/1.1 200\r\n"),
    "no-code": sized(first=b"HTTP/1.1\r\n"),
    "no-version": sized(first=b"HTTP 200 OK\r\n"),
    "future-version": sized(first=b"HTTP/2.0  200OK\r\n"),
    "leading-lines": sized(first=b"\r\n\r\n" + OK),
    "early-hints": sized(first=b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n" + OK),
    "continues": lambda body: [b"HTTP/1.1 100 Continue\r\n\r\n" * 2, lambda: time.sleep(0.05), plain(body)],
    "line-feeds": lambda body: plain(body).replace(b"\r\n", b"\n"),
    "length-twice": lambda body: sized(length(body))(body),
    "length-listed": lambda body: (
        OK + HTML + b"Content-Length: %d, %d\r\n\r\n" % (len(body), len(body)) + body
    ),
    "length-padded": lambda body: OK + HTML + b"Content-Length : 00%d \r\n\r\n" % len(body) + body,
    "length-in-words": lambda body: [OK + HTML + b"Content-Length: unknown\r\n\r\n" + body, CLOSE],
    "length-too-large": lambda body: [OK + HTML + length(body * 2) + b"\r\n" + body, CLOSE],
    "length-and-chunks": lambda body: OK + HTML + CHUNKED + length(b"abc") + b"\r\n" + chunks(body),
    "chunked-twice": lambda body: OK + HTML + CHUNKED * 2 + b"\r\n" + chunks(body),
    "identity": sized(b"Transfer-Encoding: identity\r\n"),
    "trailers": lambda body: OK + HTML + CHUNKED + b"\r\n" + chunks(body, b"0\r\nServer-Timing: db\r\n\r\n"),
    "loose-chunks": lambda body: OK + HTML + CHUNKED + b"\r\n%x  ;a=b\n%s\n0\n\n" % (len(body), body),
    "no-last-chunk": lambda body: [OK + HTML + CHUNKED + b"\r\n" + chunks(body, b""), CLOSE],
    "abrupt-end": lambda body: [OK + HTML + b"\r\n" + body, lambda: time.sleep(0.2), RESET],
    "no-type": lambda body: OK + length(body) + b"\r\n" + body,
    "raw-deflate": coded(b"deflate", lambda body: zlib.compress(body, wbits=-15)),
    "bad-checksum": coded(b"gzip", lambda body: gzip.compress(body)[:-8] + b"checksum"),
    "two-codings": coded(b"deflate, gzip", lambda body: gzip.compress(zlib.compress(body))),
    "unknown-coding": coded(b"UTF-8", bytes),
}


def test_every_page_that_chromium_shows_is_read_by_client_and_tab(tmp_path):
    page = (
        "<html><a href=/behind-{0}.cgi>More</a>"
        "<script>fetch(atob('L2NhbGxlZC0=') + '{0}.cgi')</script></html>"  # /called-
    )
    routes = {f"/{name}.cgi": answer(page.format(name).encode()) for name, answer in SLOPPY.items()}
    routes["/moved.cgi"] = [b"HTTP/1.0 302 Found\r\nLocation: /caf\xe9.cgi\r\n", CLOSE]
    routes["/"] = plain("".join(f"<a href={path}>Open</a>" for path in routes))
    with RawSite(routes) as site:
        log = crawl(site.url, tmp_path, "--dedup", "exact")
    wanted = {f"/{kind}-{name}.cgi" for name in SLOPPY for kind in ("behind", "called")} | {"/caf%E9.cgi"}
    assert wanted - set(site.targets) == set()
    assert {entry["outcome"] for entry in log.entries} == {"delivered"}


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with Rig.start(tmp_path_factory.mktemp("out")) as rig:
        yield rig


PART = b"<html><a href=/seen-anyway>More</a><p>and then"
BROKEN = {
    "empty": [CLOSE],
    "reset": [RESET],
    "half-a-head": [OK + b"Content-Ty", CLOSE],
    "short-body": [OK + HTML + length(PART * 2) + b"\r\n" + PART, CLOSE],
    "short-body-late": [OK + HTML + length(PART * 2) + b"\r\n" + PART, lambda: time.sleep(1.2), CLOSE],
    "short-chunks": [OK + HTML + CHUNKED + b"\r\n" + chunks(PART, b""), CLOSE],
    "bad-chunks": [OK + HTML + CHUNKED + b"\r\n" + chunks(PART, b"zz\r\n")],
    "reset-in-body": [OK + HTML + b"\r\n" + PART, lambda: time.sleep(0.2), RESET],
    "two-lengths": [OK + HTML + length(b"a") + length(PART) + b"\r\n" + PART],
    "not-http": [b"SSH-2.0-OpenSSH_9.2\r\n"],
    "endless-head": [OK + b"X-Filler: 1\r\n" * 30_000],
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_answer_is_a_failure_to_try_again(rig, name):
    with RawSite({"*": BROKEN[name]}) as site:
        rig.arm(site)
        rig.send(f"{site.url}/page")
        [exchange], [record] = rig.received(), rig.records(site)
    assert exchange.worth_retrying
    assert (record.outcome, record.status) == ("failed", 0)
    if exchange.failure == "cut short" and name != "bad-chunks":
        assert [hint.url for hint in exchange.found.hints] == [f"{site.url}/seen-anyway"]


def test_a_body_cannot_pass_for_the_next_answer(rig):
    forged = plain("forged")
    routes = {
        "/both": OK + HTML + length(chunks(b"a")) + CHUNKED + b"\r\n" + chunks(b"a") + forged,
        "/longer": plain("a") + forged,
        "/bodiless": b"HTTP/1.1 304 Not Modified\r\n" + CHUNKED + b"\r\n",
    }
    with RawSite(routes) as site:
        rig.arm(site)
        for path in routes:
            with closing(begin(rig.proxy.url, site.url + path, headers=TAGGED)) as connection:
                first = connection.getresponse()
                assert first.read() in (b"a", b"")
                assert not (first.getheader("Content-Length") and first.getheader("Transfer-Encoding"))
                connection.request("GET", f"{site.url}/next", headers=TAGGED)
                assert connection.getresponse().read() == b"Here"


@pytest.mark.parametrize(("method", "status", "sent"), [("GET", 200, 2), ("POST", 502, 1)])
def test_only_a_read_is_sent_again_after_a_stale_connection(rig, method, status, sent):
    with RawSite({"/second": [lambda: site.routes.clear(), CLOSE]}) as site:
        rig.arm(site, writes="all")
        with closing(begin(rig.proxy.url, f"{site.url}/first", headers=TAGGED)) as connection:
            connection.getresponse().read()
            connection.request(method, f"{site.url}/second", headers=TAGGED)
            assert connection.getresponse().status == status
    assert site.targets.count("/second") == sent


def test_an_ambiguous_request_is_still_refused(rig):
    with RawSite({}) as site:
        rig.arm(site)
        headers = {"Content-Length": "5", "Transfer-Encoding": "chunked"}
        assert rig.send(f"{site.url}/page", headers=headers, body=b"0\r\n\r\n").status == 400
    assert not site.targets


def test_the_addon_alone_lets_a_sloppy_page_through(tmp_path):
    with RawSite({"/": SLOPPY["space-before-colon"](b"Hello")}) as site, Mitmdump(tmp_path) as proxy:
        assert send(proxy.url, f"{site.url}/").body == b"Hello"


def test_links_and_forms_keep_the_charset_of_their_page(tmp_path):
    def page(name, word, codec, head="", header=""):
        text = f"{head}<a href='/{name}-link?q={word}'>Open</a><form action=/{name}-form>"
        text += f"<input type=hidden name=q value='{word}'><button>Search</button></form>"
        return plain(text.encode(codec), headers=f"Content-Type: text/html{header}\r\n")

    cases = {
        "label": (("①", "cp932", "", "; charset=shift_jis"), "%87%40"),
        "undeclared": (("café", "cp1252"), "caf%E9"),
        "entity": (("caf&eacute;", "ascii"), "caf%E9"),
        "detected": (("検索する", "cp932"), "%8C%9F%8D%F5%82%B7%82%E9"),
        "mark": (("é", "utf-8-sig", "", "; charset=latin1"), "%C3%A9"),
        "wide": (("é", "utf-16"), "%C3%A9"),
        "late-meta": (
            ("я", "koi8-r", f"<!--<meta charset=utf-8>{' ' * 3000}--><meta charset=koi8-r>"),
            "%D1",
        ),
        "lacking": (("&#9731;", "ascii", "<meta charset=latin1>"), "%26%239731%3B"),
    }
    routes = {f"/{name}": page(name, *parts) for name, (parts, _) in cases.items()}
    routes["/"] = plain("".join(f"<a href={path}>Open</a>" for path in routes))
    with RawSite(routes) as site:
        crawl(site.url, tmp_path, "--mode", "static", "--dedup", "exact")
    sent = {target.replace("%40", "@") for target in site.targets}
    for name, (_, query) in cases.items():
        assert {f"/{name}-{kind}?q={query}".replace("%40", "@") for kind in ("link", "form")} <= sent
