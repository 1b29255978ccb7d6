"""Cookies through whole runs: what the server gets from the browser and from the HTTP client."""

import json

import pytest
from aiohttp import web

from tests.crawling import crawl, gillnet
from tests.sites.server import html

PAGE = "<a href=/plain>Plain</a><script>fetch(atob('L2FwaQ=='))</script>"


def pairs(seen):
    return set(seen.headers.get("Cookie", "").split("; "))


def test_every_client_sends_the_same_cookies(serve, tmp_path):
    async def home(request):
        """By hand, since aiohttp sends only UTF-8."""
        lines = [
            b"latin=caf\xe9",
            "utf8=café".encode(),
            b"own=1; Domain=localhost",
            b"safe=1; Secure",
            b"bare",
        ]
        head = b"".join(b"Set-Cookie: %s\r\n" % line for line in lines)
        head += b"Content-Type: text/html\r\nContent-Length: %d\r\nConnection: close\r\n" % len(PAGE)
        request.transport.write(b"HTTP/1.1 200 OK\r\n%s\r\n%s" % (head, PAGE.encode()))
        request.transport.close()

    site = serve(
        {"/": lambda request: PAGE if "latin" in request.headers.get("Cookie", "") else home(request)}
    )
    saved = {"name": "none", "value": "1", "domain": ".localhost", "sameSite": "None"}
    (state := tmp_path / "state.json").write_text(json.dumps({"cookies": [saved]}))
    url, out = f"http://localhost:{site.port}/", tmp_path / "out"
    crawl(url, out, "--cookie", "__Host-sid=1; __Secure-id=2", "--storage-state", state)
    expected = {"__Host-sid=1", "__Secure-id=2", "none=1", "latin=caf\udce9", "utf8=café", "own=1", "safe=1"}
    expected.add("bare")
    assert pairs(site.got("/api")[-1]) == pairs(site.got("/plain")[-1]) == expected
    for command in (("replay", out), ("crawl", "--resume", "-o", out)):
        site.seen.clear()
        assert gillnet(*command).returncode == 0
        # The check of the session also asks as a stranger.
        assert {frozenset(pairs(seen)) for seen in site.seen if "Cookie" in seen.headers} == {
            frozenset(expected)
        }


@pytest.mark.parametrize("host", ["shop.local", "intranet"])
def test_hosts_of_a_local_network(serve, tmp_path, host):
    site = serve({"/": lambda _: html(PAGE, headers={"Set-Cookie": f"own=1; Domain={host}"})})
    crawl(f"http://{host}:{site.port}/", tmp_path, "--resolve", f"{host}:127.0.0.1", "--cookie", "sid=1")
    assert pairs(site.got("/api")[-1]) == pairs(site.got("/plain")[-1]) == {"sid=1", "own=1"}


def test_an_imported_session_keeps_its_prefixed_cookie_and_not_its_digest(serve, tmp_path):
    site = serve({"/": PAGE})
    headers = {"Cookie": "__Host-sid=1", "Authorization": 'Digest username="ann"'}
    line = {"request": {"method": "GET", "endpoint": f"{site.url}/", "headers": headers}}
    (file := tmp_path / "log.jsonl").write_text(json.dumps(line))
    assert gillnet("import", file, "-o", tmp_path / "out").returncode == 0
    crawl(site.url, tmp_path / "out", "--resume")
    assert pairs(site.got("/api")[-1]) == pairs(site.got("/plain")[-1]) == {"__Host-sid=1"}
    assert not any("Authorization" in seen.headers for seen in site.seen)


def test_resume_keeps_a_rotated_cookie_until_its_file_is_saved_anew(serve, tmp_path):
    site = serve({"/": lambda _: web.Response(headers={"Set-Cookie": "sid=rotated"})})
    file, firsts = tmp_path / "cookies.txt", []
    for value in ("old", "old", "new"):
        file.write_text(f"127.0.0.1\tTRUE\t/\tFALSE\t0\tsid\t{value}")
        site.seen.clear()
        crawl(site.url, tmp_path / "out", "--cookie", file, "--mode", "static", "--resume")
        firsts.append(site.seen[0].headers["Cookie"])
    assert firsts == ["sid=old", "sid=rotated", "sid=new"]


def test_a_secure_cookie_for_a_plain_site_stops_the_run(serve, tmp_path):
    upstream = serve()
    flags = ("--proxy", upstream.url, "--cookie", "__Host-sid=s3cret", "--mode", "static")
    done = gillnet("crawl", "http://shop.local/", "-o", tmp_path, *flags)
    assert done.returncode and "__Host-sid (shop.local/) is Secure" in done.stderr
    assert "s3cret" not in done.stderr
