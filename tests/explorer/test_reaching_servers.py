"""Old TLS, private authorities, odd ports, virtual hosts, upstream proxies and robots.txt."""

import os
import ssl
import subprocess
from contextlib import closing, suppress

import pytest
from aiohttp import web

from addon.protocol.messages import Configure
from addon.protocol.policy import Policy
from addon.scope import BAD_PORTS
from tests.addon.exports.samples import export
from tests.addon.rig import Mitmdump, Rig, begin, site_certificate
from tests.crawling import crawl, gillnet
from tests.fleets import running_fleet
from tests.sites.raw import CLOSE, RawSite, plain
from tests.sites.server import html

STATIC = ("--mode", "static")
LINK = "<a href=/next>Next</a>"
CALL = "<script>fetch(atob('L2NhbGxlZA=='))</script>"  # /called, which only a tab finds


def refusal(url, folder, *flags):
    done = gillnet("crawl", url, "-o", folder, *STATIC, *flags)
    assert done.returncode and len(done.stderr.splitlines()) == 1, done.stdout + done.stderr
    return done.stderr


def redirect(url):
    return lambda _: web.Response(status=302, headers={"Location": url})


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_old_tls_needs_insecure_and_says_so(serve, tmp_path):
    tls, authority = site_certificate(tmp_path)
    tls.set_ciphers("DEFAULT:@SECLEVEL=0")
    tls.minimum_version = tls.maximum_version = ssl.TLSVersion.TLSv1
    site = serve({"/": LINK}, tls=tls)
    assert "/next" in crawl(site.url, tmp_path / "out", *STATIC, "-k").paths
    assert "--insecure" in refusal(site.url, tmp_path / "strict", "--ca-file", authority)


def test_the_systems_authorities_are_trusted_beside_the_given_one(serve, tmp_path):
    sites, files = [], []
    for name in ("system", "given"):
        tls, authority = site_certificate(tmp_path / name)
        sites.append(serve({"/": LINK}, tls=tls))
        files.append(authority)
    flags = ("-o", tmp_path / "out", *STATIC, "--ca-file", files[1])
    gillnet("crawl", *(site.url for site in sites), *flags, env=os.environ | {"SSL_CERT_FILE": str(files[0])})
    assert all(site.got("/next") for site in sites)
    assert "not trusted" in refusal(sites[0].url, tmp_path / "other")


def test_a_port_that_browsers_shun_is_open_in_scope_only(serve, tmp_path):
    sites = []
    for port in sorted(BAD_PORTS, reverse=True):
        with suppress(OSError):
            sites += [serve(port=port)] if len(sites) < 2 else []
    site, other = sites
    site.routes["/"] = f"<script src={other.url}/a.js></script>{CALL}"
    crawl(site.url, tmp_path)
    assert site.got("/called") and not other.seen


def test_resolve_serves_tabs_client_and_replay(serve, tmp_path):
    tls, authority = site_certificate(tmp_path, "shop.test")
    site = serve(tls=tls)
    url = f"https://shop.test:{site.port}"
    site.routes["/"] = f"<a href={url}/next>Next</a>{CALL}"
    log = crawl(url, tmp_path / "out", "--resolve", "shop.test:127.0.0.1", "--ca-file", authority)
    assert log.find("GET", "/next")[0]["request"]["endpoint"] == f"{url}/next"
    assert site.got("/called") and {seen.host for seen in site.seen} == {f"shop.test:{site.port}"}
    site.seen.clear()
    assert gillnet("replay", tmp_path / "out").returncode == 0
    assert site.got("/next")


def test_resolve_serves_browsing_and_keeps_the_connection(serve, tmp_path):
    site = serve({"/": lambda request: str(request.transport.get_extra_info("peername"))})
    url = f"http://shop.test:{site.port}"
    with Rig.start(tmp_path, manual=True) as rig:
        rig.run(rig.proxy.ask(Configure(Policy(origins=(url,), resolve=("shop.test:127.0.0.1",)))))
        with closing(begin(rig.proxy.manual_url, f"{url}/")) as connection:
            first = connection.getresponse().read()
            connection.request("GET", f"{url}/")
            assert b"127.0.0.1" in first and connection.getresponse().read() == first


def test_resolve_holds_through_an_upstream_proxy(serve, tmp_path):
    sites = serve({"/": LINK}), serve({"/": LINK}, tls=site_certificate(tmp_path, "shop.test")[0])
    urls = [site.url.replace("127.0.0.1", "shop.test") for site in sites]
    with Mitmdump(tmp_path, "-k", script=None) as upstream:
        flags = ("--proxy", upstream.url, "-k", "--resolve", "shop.test:443:127.0.0.1", *STATIC)
        crawl(urls[0], tmp_path / "crawl", urls[1], *flags)
    assert [site.got("/next")[0].host for site in sites] == [f"shop.test:{site.port}" for site in sites]


def test_resolve_reaches_fleet_workers(serve, tmp_path):
    site = serve({"/": LINK + CALL})
    with running_fleet(tmp_path) as fleet:
        fleet.workers(1)
        fleet.crawl(f"http://shop.test:{site.port}", "out", "--resolve", "shop.test:127.0.0.1").finish()
    assert site.got("/next") and site.got("/called")


def test_a_scan_does_not_start_where_dns_names_another_server(serve, tmp_path):
    site = serve({"/": "<a href=/item?id=1>Item</a>"}, host="127.0.0.2")
    crawl(f"http://localhost:{site.port}", tmp_path, *STATIC, "--resolve", "localhost:127.0.0.2")
    command = ["sh", export(tmp_path, "sqlmap") / "scan.sh"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"SQLMAP": "echo"})
    assert (done.returncode, done.stdout) == (1, "") and "/etc/hosts" in done.stderr


def test_a_name_under_localhost_needs_no_entry(serve, tmp_path):
    assert "/next" in crawl(f"http://shop.localhost:{serve({'/': LINK}).port}", tmp_path, *STATIC).paths


def test_a_bad_resolve_entry_is_named(serve, tmp_path):
    assert "--resolve takes" in refusal(serve().url, tmp_path, "--resolve", "shop.test")


def test_a_virtual_host_is_crawled_by_its_address(serve, tmp_path):
    def start(_):
        text = "<a href=http://shop.test/linked>Go</a><a href=/moved>Go</a><a href=http://shop.test.example/>Go</a>"
        text += "<script>fetch('http:\\/\\/shop.test' + atob('L2NhbGxlZA=='), {method: 'POST'})</script>"
        return html(text, headers={"Set-Cookie": "sid=1; Domain=shop.test"})

    site = serve({"/": start, "/moved": redirect("http://shop.test/arrived")})
    log = crawl(site.url, tmp_path, "-H", "Host: shop.test")
    assert {seen.host for seen in site.seen} == {"shop.test"}
    assert log.find("GET", "/linked")[0]["request"]["endpoint"] == f"{site.url}/linked"
    assert site.got("/arrived")[0].headers["Cookie"] == "sid=1"
    assert site.got("/called")[0].headers["Origin"] == "http://shop.test"


@pytest.mark.parametrize(("scheme", "status"), [("http", 407), ("https", 407), ("https", 403)])
def test_a_proxy_that_refuses_us_is_not_the_site(serve, tmp_path, scheme, status):
    url = f"{scheme}://127.0.0.1:{(site := serve()).port}"
    with RawSite({"*": plain("<a href=/help>Help</a>", f"{status} No")}) as upstream:
        proxy = upstream.url.replace("//", "//ann:wrong@")
        said = refusal(url, tmp_path / "out", "--proxy", proxy)
        assert "upstream proxy refuses" in said and "wrong" not in said
        with Rig.start(tmp_path / "later", proxy=proxy) as rig:
            rig.run(rig.proxy.arm(Policy(origins=(url,))))
            assert rig.send(f"{url}/page").status == 502
            assert [(each.outcome, each.failure) for each in rig.received()] == [("failed", "proxy")]
            assert [record.outcome for record in rig.records(site)] == ["failed"]


def test_robots_on_another_host_is_obeyed_and_gets_no_credentials(serve, tmp_path):
    other = serve({"/rules": "User-agent: *\nDisallow: /private"}, host="127.0.0.2")
    site = serve({"/": f"{LINK}<a href=/private>Go</a>", "/robots.txt": redirect(f"{other.url}/rules")})
    crawl(site.url, tmp_path, *STATIC, "--obey-robots", "-H", "X-Key: 1", "--cookie", "sid=1")
    assert site.got("/next") and not site.got("/private")
    assert not {"X-Key", "Cookie"} & set(other.got("/rules")[0].headers)


def test_robots_is_read_though_the_scope_is_one_folder(serve, tmp_path):
    links = "<a href=/app/open>Go</a><a href=/app/private>Go</a>"
    site = serve({"/app/": links, "/robots.txt": "User-agent: *\nDisallow: /app/private"})
    crawl(f"{site.url}/app/", tmp_path, *STATIC, "--obey-robots", "--scope", "/app")
    assert site.got("/app/open") and not site.got("/app/private")


@pytest.mark.parametrize("answer", [plain("Down", "500 Error"), [CLOSE]], ids=["error", "silence"])
def test_a_site_whose_robots_cannot_be_fetched_is_left_alone_and_named(tmp_path, answer):
    with RawSite({"/robots.txt": answer}) as site:
        said = refusal(site.url, tmp_path, "--obey-robots")
    assert "robots.txt cannot be fetched" in said and set(site.targets) == {"/robots.txt"}


def test_robots_is_asked_for_again_after_an_error(serve, tmp_path):
    statuses = iter([500])
    site = serve({"/": LINK, "/robots.txt": lambda _: web.Response(status=next(statuses, 404))})
    assert "/next" in crawl(site.url, tmp_path, *STATIC, "--obey-robots").paths
