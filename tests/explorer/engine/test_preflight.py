"""Credentials follow the start URL to its real address, and go nowhere else on the way."""

import socket
import threading

from aiohttp import web

from tests.addon.rig import site_certificate
from tests.crawling import crawl, gillnet


def test_typed_cookies_follow_a_redirect_to_www(serve, tmp_path):
    def answer(request):
        if request.host == "shop.test":
            return web.Response(status=301, headers={"Location": f"http://www.shop.test{request.path}"})
        return "<a href=/account>Account</a>"

    both_hosts = serve({"*": answer})
    flags = ("--proxy", both_hosts.url, "--cookie", "sid=1", "--mode", "static")
    crawl("http://shop.test", tmp_path, *flags)
    first = both_hosts.got("/account")[0]  # the session's watch may ask again, without the cookie
    assert (first.host, first.headers.get("Cookie")) == ("www.shop.test", "sid=1")


def test_with_no_scheme_a_token_is_offered_over_tls_first(tmp_path):
    first_bytes = []

    def listen(server):
        for _ in range(2):
            with server.accept()[0] as connection:
                first_bytes.append(connection.recv(1))

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=listen, args=(server,), daemon=True).start()
        address = f"127.0.0.1:{server.getsockname()[1]}"
        gillnet("crawl", address, "-o", tmp_path, "-H", "Authorization: Bearer 1", "--mode", "static")
    assert first_bytes == [b"\x16", b"G"]  # a TLS handshake, and only then GET


def test_with_no_scheme_a_token_reaches_either_kind_of_site(serve, tmp_path):
    for tls in (None, site_certificate(tmp_path)[0]):
        site = serve({"/": "<a href=/next>Next</a>"}, tls=tls)
        flags = ("-H", "Authorization: Bearer 1", "--mode", "static", "-k")
        log = crawl(f"127.0.0.1:{site.port}", tmp_path / str(site.port), *flags)
        assert log.find("GET", "/next")[0]["request"]["endpoint"] == f"{site.url}/next"
        assert site.got("/next")[0].headers["Authorization"] == "Bearer 1"


def test_with_no_scheme_a_token_is_not_sent_in_the_clear_to_another_machine(serve, tmp_path):
    site = serve({"/": "Home"})
    flags = ("-H", "Authorization: Bearer 1", "--mode", "static", "--resolve", "shop.test:127.0.0.1")
    done = gillnet("crawl", f"shop.test:{site.port}", "-o", tmp_path, *flags)
    assert f"type http://shop.test:{site.port}" in done.stderr
    assert done.returncode and not site.got("/")


def test_with_no_scheme_a_token_stays_off_the_plain_side_of_a_tls_site(serve, tmp_path):
    site = serve(
        {"/": lambda request: f"<a href=http://{request.host}/plain>Plain</a>"},
        tls=site_certificate(tmp_path)[0],
    )
    flags = ("-H", "Authorization: Bearer 1", "--mode", "static", "-k")
    for more in ((), ("--resume",)):
        log = crawl(f"127.0.0.1:{site.port}", tmp_path / "out", *flags, *more)
        assert "/" in log.paths and "/plain" not in log.paths
