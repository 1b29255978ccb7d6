"""One audit by the real command, of a site whose links go wrong in every way."""

import csv
import socket
import ssl
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from aiohttp import web
from mitmproxy.certs import CertStore

from tests.crawling import crawl, gillnet
from tests.sites.registries import SERVFAIL, NameServer, rdap_server, registration
from tests.sites.server import Site, html

ZONE = {
    "parked.test": {"NS": "ns1.sedoparking.com."},
    "quiet.test": {"NS": "ns.quiet.test."},
    "owner.test": {"NS": "ns.owner.test."},
    "shop.owner.test": {"CNAME": "shop.closed-host.test."},
    "lagging.test": {"NS": "ns.lagging.test."},
    "broken.test": SERVFAIL,
}
REGISTRY = {
    "parked.test": registration(),
    "quiet.test": registration(registrar='=HYPERLINK("x");@SUM(1)'),
    "owner.test": registration(),
    "broken.test": registration(),
    "redeemed.test": registration("redemption period"),
    "deleted.test": registration("pending delete"),
    "overdue.test": registration(expires="2020-02-03"),
    "busy.test": 429,
    "terse.test": {"ldhName": "terse.test", "status": ["pending delete"]},
    "garbled.test": ["no", "record"],
}
DOMAINS = {
    "free.test": "unregistered",
    "behind-redirect.test": "unregistered",
    "redeemed.test": "expiring",
    "deleted.test": "expiring",
    "overdue.test": "expiring",
    "owner.test": "dangling",
    "parked.test": "parked",
    "quiet.test": "registered",
    "broken.test": "registered",
    "busy.test": "unknown",
    "terse.test": "expiring",
    "garbled.test": "unknown",
    "lagging.test": "unknown",
    "no-rdap.example": "unknown",
}
FOREIGN = {
    "/fine": ("ok", "200"),
    "/moved": ("ok", "200"),
    "/flaky": ("ok", "200"),
    "/no-head.pdf": ("ok", "200"),
    "/404": ("dead", "404"),
    "/410": ("dead", "410"),
    "/titled": ("dead", "soft 404"),
    "/blog/lost": ("dead", "soft 404"),
    "/blog/kept": ("ok", "200"),
    "/shop/lost": ("dead", "soft 404"),
    "/app/route": ("ok", "200"),
    "/club/news": ("ok", "200"),
    "/loop": ("dead", "redirect loop"),
    "/for-sale": ("dead", "parked"),
    "/to-lapsed": ("dead", "no such host"),
    "/401": ("blocked", "401"),
    "/403": ("blocked", "403"),
    "/429": ("blocked", "429"),
    "/500": ("error", "500"),
    "/unwelcome": ("skipped", "on the block list"),
}


def status(code):
    return lambda _: html("<a href='/on-an-error-page'>home</a>", status=code)


def redirect(location):
    return lambda _: web.Response(status=302, headers={"Location": location})


def links(*urls):
    return "".join(f"<a href='{url}'>link</a>" for url in urls)


def foreign_routes():
    flaky = iter([502])

    def rest(request):
        sections = {
            "blog": lambda _: f"<title>Blog</title>We have nothing at {request.path}",
            "shop": redirect("/"),
            "club": lambda _: "<form method=post>Members only <input type=password name=p></form>",
            "app": lambda _: "<title>App</title><script src=/app.js></script>",
        }
        return sections.get(request.path.split("/")[1], status(404))(request)

    return {
        **{f"/{code}": status(code) for code in (401, 403, 404, 410, 429, 500)},
        "/": "Front page",
        "/fine": "Fine" + links("/onward"),
        "/moved": redirect("/"),
        "/flaky": lambda _: html("Back again", status=next(flaky, 200)),
        "/no-head.pdf": lambda request: web.Response(status=405 if request.method == "HEAD" else 200),
        "/titled": "<title>Oops! Page not found | Example</title>",
        "/blog/kept": "<title>Blog</title>A post",
        "/loop": redirect("/loop-2"),
        "/loop-2": redirect("/loop"),
        "/for-sale": "<h1>This domain may be for sale</h1>",
        "/to-lapsed": redirect("http://behind-redirect.test/"),
        "*": rest,
    }


def own_routes(foreign, others):
    names = ("shop.owner.test", *DOMAINS.keys() - {"owner.test", "behind-redirect.test", "redeemed.test"})
    writes_link = "<script>document.body.innerHTML += `<a href='/made-by${location.pathname}'>x</a>`</script>"
    return {
        "/": links(*(foreign + path for path in FOREIGN), *others, *(f"http://{name}/" for name in names))
        + links("/second", "/missing", "/old", "/manual.zip", "/lost.zip", "/logout", "/cdn")
        + links(*(f"/{sort}/{number}" for sort in ("plain", "scripted") for number in range(6)))
        + "<a href='/notes/7/go'>Delete</a> <a data-url=/api/like></a> <!-- /in-a-comment.html -->"
        + "<form method=post action=/write><button>Add</button></form>",
        "/second": links(f"{foreign}/fine#part", f"{foreign}/404")
        + "<img src=/lost.png><link rel=stylesheet href=/site.css><iframe src=/lost-frame></iframe>",
        "/cdn": "<script type=text/plain src='http://redeemed.test/lib.js'></script>",
        "/site.css": "body { background: url(lost-background.png) }",
        "/old": redirect("/missing"),
        "/manual.zip": lambda _: web.Response(body=b"PK"),
        **{f"/plain/{number}": "Plain<script src=/lost.js></script>" for number in range(6)},
        **{f"/scripted/{number}": f"Live{writes_link}" for number in range(6)},
        "*": status(404),
    }


def untrusted_tls(folder):
    CertStore.create_store(folder, "untrusted", 2048)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "untrusted-ca.pem")
    return context


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    with ExitStack() as stack:
        tls = untrusted_tls(tmp_path_factory.mktemp("tls"))
        servers = (NameServer(ZONE), rdap_server(REGISTRY), Site(foreign_routes()), Site(tls=tls))
        names, registry, foreign, secure = (stack.enter_context(closing(server)) for server in servers)
        deaf = stack.enter_context(socket.socket())
        deaf.bind(("127.0.0.1", 0))
        refusing = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        site = stack.enter_context(closing(Site(own_routes(foreign.url, [refusing, secure.url]))))
        done = gillnet(
            *("links", site.url, "-o", folder, "--foreign-rate", 0, "--fail-on", "dead"),
            *("--resolver", names.address, "--rdap-bootstrap", f"{registry.url}/dns.json"),
            *("--block-link", "unwelcome", "--cookie", "session=secret", "-H", "X-Key: secret"),
        )
    assert done.returncode == 3, done.stderr
    rows = read_csv(folder / "links.csv")
    verdicts = {row["response"]: (row["verdict"], row["status"]) for row in rows}
    domains = {row["domain"]: row for row in read_csv(folder / "domains.csv")}
    return SimpleNamespace(**locals())


def test_foreign_links_get_their_verdicts(audit):
    assert {path: audit.verdicts[audit.foreign.url + path] for path in FOREIGN} == FOREIGN
    assert audit.verdicts[audit.refusing] == ("dead", "refused")
    assert audit.verdicts[f"{audit.secure.url}/"] == ("error", "TLS certificate")
    assert audit.verdicts["http://free.test/"] == ("dead", "no such host")


def test_own_pages_files_and_script_made_links_are_checked(audit):
    dead = {url for url, (verdict, _) in audit.verdicts.items() if verdict == "dead"}
    assert {url.removeprefix(audit.site.url) for url in dead if url.startswith(f"{audit.site.url}/")} == {
        *("/missing", "/old", "/lost.zip", "/lost.png", "/lost.js", "/lost-frame", "/lost-background.png"),
        *(f"/made-by/scripted/{number}" for number in range(6)),
    }
    assert [seen.method for seen in audit.site.got("/manual.zip")] == ["HEAD"]


def test_pages_whose_scripts_add_no_links_are_only_sampled(audit):
    loads = [seen for seen in audit.site.got("/lost.js") if "/plain/" in seen.headers.get("Referer", "")]
    assert 1 <= len(loads) <= 2


def test_a_link_is_checked_once_and_has_a_row_for_each_referrer(audit):
    rows = [row for row in audit.rows if row["response"] == f"{audit.foreign.url}/fine"]
    assert [row["referrer"] for row in rows] == [f"{audit.site.url}/", f"{audit.site.url}/second"]
    assert list(rows[0])[:5] == ["domain", "referrer", "response", "status", "verdict"]
    assert len(audit.foreign.got("/fine")) == 1
    assert not audit.foreign.got("/onward") and not audit.foreign.got("/unwelcome")
    assert [seen.method for seen in audit.foreign.got("/no-head.pdf")] == ["HEAD", "GET"]


def test_it_only_reads_and_keeps_credentials_at_home(audit):
    assert {seen.method for seen in audit.site.seen} == {"GET", "HEAD"}
    assert not audit.site.got("/logout") and not audit.site.got("/notes/7/go")
    assert not any("secret" in value for seen in audit.foreign.seen for value in seen.headers.values())


def test_domains_get_their_verdicts_with_one_query_each(audit):
    assert {name: row["verdict"] for name, row in audit.domains.items()} == DOMAINS
    assert len(audit.registry.got("/domain/owner.test")) == 1
    overdue = audit.domains["overdue.test"]
    assert (overdue["registrar"], overdue["expires"]) == ("Example Registrar", "2020-02-03")
    assert overdue["referrers"] == f"{audit.site.url}/"
    assert "closed-host.test is unregistered" in audit.domains["owner.test"]["evidence"]


def test_a_lapsed_script_outranks_a_link(audit):
    ranked = [row["verdict"] for row in audit.domains.values()]
    assert next(iter(audit.domains)) == "redeemed.test"
    assert ranked[1:3] == ["unregistered"] * 2 and ranked[-1] == "registered"


def test_cells_are_no_formulas(audit):
    assert audit.domains["quiet.test"]["registrar"] == "'=HYPERLINK(\"x\");'@SUM(1)"


def test_tables_are_rebuilt_from_the_store(audit):
    files = [audit.folder / "links.csv", audit.folder / "domains.csv"]
    before = [file.read_bytes() for file in files]
    for file in files:
        file.unlink()
    assert gillnet("links", "--from-store", "-o", audit.folder).returncode == 0
    assert [file.read_bytes() for file in files] == before


def test_a_resumed_audit_without_foreign_links_passes_on_a_sound_site(serve, tmp_path):
    foreign, harmful = serve(), "<a href=/files/7.pdf>Delete</a>"
    pages = {
        f"/page/{number}": f"Page {number}" + links(f"/page/{(number + 1) % 30}") for number in range(30)
    }
    site = serve({"/": links("/page/0", foreign.url) + harmful, **pages, "*": status(404)})
    flags = ("--no-foreign", "--mode", "static", "--fail-on", "Dead, error")
    assert gillnet("links", site.url, "-o", tmp_path, "--max-pages", 5, *flags).returncode == 0
    assert len(read_csv(tmp_path / "links.csv")) == 7
    assert gillnet("links", "--resume", "-o", tmp_path).returncode == 0
    assert [row["verdict"] for row in read_csv(tmp_path / "links.csv")] == ["ok"] * 31 + ["skipped"] * 2
    assert not foreign.seen and not site.got("/files/7.pdf")


@pytest.mark.parametrize("flags", [("--fail-on", "deadd"), ("--resolver", "dns:x"), ("--block-link", "re:(")])
def test_a_bad_setting_is_named_before_anything_is_sent(serve, tmp_path, flags):
    site = serve()
    done = gillnet("links", site.url, "-o", tmp_path, "--mode", "static", *flags)
    assert done.returncode == 1 and flags[1] in done.stderr and "Traceback" not in done.stderr
    assert not site.seen


def test_a_crawl_is_not_taken_for_an_audit_that_found_nothing(serve, tmp_path):
    site = serve({"/": "<a href=/gone>Gone</a>", "/gone": lambda _: web.Response(status=404)})
    log = crawl(site.url, tmp_path, "--mode", "static")
    settings = log.query("SELECT value FROM meta WHERE name = 'settings'")
    for flag in ("--resume", "--from-store"):
        done = gillnet("links", flag, "-o", tmp_path, "--fail-on", "dead")
        assert done.returncode == 1 and "no link audit" in done.stderr
    assert log.query("SELECT value FROM meta WHERE name = 'settings'") == settings
