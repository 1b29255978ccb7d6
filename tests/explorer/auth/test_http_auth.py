"""HTTP authentication, against Apache and against small servers for what Apache cannot do."""

import base64
import hashlib
import re
import shutil
import signal
import subprocess
import time
from urllib.parse import quote

import pytest
import spnego
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from spnego.channel_bindings import GssChannelBindings

from explorer.system.browser_install import find_browser
from tests.addon.rig import site_certificate
from tests.crawling import GILLNET, Log, crawl, gillnet
from tests.fleets import running_fleet
from tests.sites.apache import DOMAIN, PASSWORD, USER, Apache
from tests.sites.server import html

STATIC = ("--mode", "static")
GIVEN = ("--basic-auth", f"{USER}:{PASSWORD}")
BASIC = "Basic " + base64.b64encode(GIVEN[1].encode()).decode()


@pytest.fixture(scope="module")
def running():
    if not shutil.which("dpkg-query"):
        pytest.skip("it takes Debian's Apache")
    yield (apache := Apache())
    apache.close()


@pytest.fixture
def apache(running):
    running.take_log()
    return running


def challenge(*offers, **headers):
    return web.Response(
        status=401, headers=[*(("WWW-Authenticate", each) for each in offers), *headers.items()]
    )


def authorizations(site, path=None):
    return [each.headers.get("Authorization") for each in site.seen if path in (None, each.path)]


def links(*paths):
    return "".join(f"<a href='{path}'>{path}</a>" for path in paths)


@pytest.mark.parametrize(
    ("folder", "name", "scheme", "secure"),
    [
        ("basic", USER, "Basic", False),
        ("digest", USER, "Digest", False),
        ("windows", f"{DOMAIN}\\{USER}", "Negotiate", False),
        ("both", f"{DOMAIN}\\{USER}", "Negotiate", True),
    ],
)
def test_both_clients_get_in_with_their_bodies(apache, tmp_path, folder, name, scheme, secure):
    url = f"{apache.secure_url if secure else apache.url}/{folder}/"
    log = crawl(url, tmp_path, "--basic-auth", f"{name}:{PASSWORD}", "-k")
    served = apache.take_log()
    assert {each.scheme for each in served} == {"-", scheme}
    assert served[0].scheme == "-"
    assert {each.body_length for each in served if each.status == 200} == {"-", "100005"}
    (status,), (echo,) = log.find("GET", f"/{folder}/status.html"), log.find("POST", f"/{folder}/echo.cgi")
    assert {entry["response"]["status_code"] for entry in (status, echo)} == {200}
    assert 401 not in {entry["response"]["status_code"] for entry in log.entries}
    for entry in (status, echo):
        assert entry["request"]["headers"].get("Authorization") == (BASIC if scheme == "Basic" else None)
    assert "Answered differently" not in gillnet("replay", tmp_path).stdout
    assert 200 in {each.status for each in apache.take_log()}


@pytest.mark.parametrize("way", ["url", "form", "login page"])
def test_the_other_ways_to_give_them(apache, tmp_path, way):
    url, form = f"{apache.url}/windows/", ("--username", f"{DOMAIN}\\{USER}", "--password", PASSWORD)
    url, flags = {
        "url": (url.replace("//", f"//{DOMAIN}%5C{USER}:{quote(PASSWORD)}@"), ()),
        "form": (url, form),
        "login page": (f"{apache.url}/", (*form, "--login-url", "/windows/")),
    }[way]
    log = crawl(url, tmp_path, *STATIC, *flags)
    assert log.find("GET", "/windows/status.html")[0]["response"]["status_code"] == 200
    assert quote(PASSWORD)[:4] not in (tmp_path / "report.html").read_text() + log.summary


@pytest.mark.parametrize(("folder", "sends"), [("basic", 1), ("digest", 1), ("both", 2)])
def test_a_wrong_password_is_tried_once(apache, tmp_path, folder, sends):
    done = gillnet("crawl", f"{apache.url}/{folder}/", "-o", tmp_path, "--basic-auth", f"{USER}:no", *STATIC)
    assert done.returncode and "refused the name and password" in done.stderr
    assert sum(each.scheme != "-" for each in apache.take_log()) == sends


def test_a_wrong_password_is_tried_once_by_many_requests(serve, tmp_path):
    site = serve({"/": links(*(f"/{name}/x" for name in "abcdefghijkl")), "*": lambda _: challenge("Basic")})
    site.routes |= {"/robots.txt": None, "/sitemap.xml": None}
    done = gillnet("crawl", site.url, "-o", tmp_path, *GIVEN, *STATIC)
    assert done.returncode and "refused the name and password" in done.stderr
    assert authorizations(site).count(BASIC) == 1


def digest_gate(algorithm, name=USER):
    """Each nonce is good for two requests, and is kept in a session."""
    uses = {}

    def digest(*parts):
        return hashlib.new(
            algorithm.removesuffix("-sess").replace("-", ""), ":".join(parts).encode()
        ).hexdigest()

    def gate(request):
        pairs = re.findall(r'(\w+)=(?:"((?:\\.|[^"])*)"|([^,]*))', request.headers.get("Authorization", ""))
        given = {key: re.sub(r"\\(.)", r"\1", quoted) or bare for key, quoted, bare in pairs}
        nonce, nc, cnonce = (given.get(key, "") for key in ("nonce", "nc", "cnonce"))
        secret = digest(name, "a, b", PASSWORD)
        secret = digest(secret, nonce, cnonce) if algorithm.endswith("-sess") else secret
        expected = digest(secret, nonce, nc, cnonce, "auth", digest(request.method, request.raw_path))
        right = (given.get("response"), given.get("username")) == (expected, name) and request.cookies
        uses[nonce] = uses.get(nonce, 0) + 1
        if right and uses[nonce] <= 2:
            return links("/one?a=[1]|2", "/two", "/three/four")
        offer = f'Digest realm="a, b", nonce="{time.time_ns()}", qop="auth,auth-int", stale={bool(right)}'
        offers = f'Basic realm="a", {offer}, Algorithm={algorithm}', *[offer] * ("SHA" in algorithm)
        return challenge(*reversed(offers), **{"Set-Cookie": "node=1; Path=/"})

    return gate


@pytest.mark.parametrize(("algorithm", "name"), [("MD5-sess", "CORP\\ann"), ("SHA-256", "ann@corp.test")])
def test_digest_in_its_variants(serve, tmp_path, algorithm, name):
    site = serve({"*": digest_gate(algorithm, name)})
    log = crawl(site.url, tmp_path, "--basic-auth", f"{name}:{PASSWORD}", *STATIC)
    assert {"/one", "/two", "/three/four"} <= log.paths
    assert {entry["response"]["status_code"] for entry in log.entries} == {200}
    assert all(f"algorithm={algorithm}," in each for each in authorizations(site) if each)


@pytest.mark.parametrize("offers", [("NTLM",), ("Negotiate", "NTLM")])
def test_ntlm_bound_to_tls_also_where_negotiate_means_kerberos(serve, tmp_path, monkeypatch, offers):
    (users := tmp_path / "users").write_text(f":ann@corp.test:{PASSWORD}")
    monkeypatch.setenv("NTLM_USER_FILE", str(users))
    contexts, (tls, authority) = {}, site_certificate(tmp_path)
    certificate = x509.load_pem_x509_certificate((tmp_path / "server.pem").read_bytes())
    bindings = GssChannelBindings(
        application_data=b"tls-server-end-point:" + certificate.fingerprint(SHA256())
    )

    def gate(request):
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        context = contexts.setdefault(
            request.transport, spnego.server(protocol="ntlm", channel_bindings=bindings)
        )
        if scheme == "NTLM" and (answer := context.step(base64.b64decode(token))):
            return challenge(f"NTLM {base64.b64encode(answer).decode()}")
        return links("/next") if context.complete else challenge(*offers, "Basic")

    site = serve({"*": gate}, tls=tls)
    flags = ("--basic-auth", f"ann@corp.test:{PASSWORD}", "--ca-file", authority, *STATIC)
    log = crawl(site.url, tmp_path / "out", *flags)
    assert log.find("GET", "/next")[0]["response"]["status_code"] == 200
    assert not any(each.startswith("Basic") for each in authorizations(site) if each)


def test_basic_is_no_way_out_of_kerberos(serve, tmp_path):
    site = serve({"*": lambda _: challenge("Negotiate", 'Basic realm="a"')})
    done = gillnet("crawl", site.url, "-o", tmp_path, *GIVEN, *STATIC)
    assert done.returncode and "Kerberos" in done.stderr
    assert BASIC not in authorizations(site)


def test_no_downgrade_and_no_other_host(serve, tmp_path):
    foreign = serve({"*": lambda _: challenge('Basic realm="a"')})
    gate = digest_gate("MD5")
    page = links("/weak", "/mute") + f"<script src={foreign.url}/a.js></script>"
    routes = {"/weak": lambda _: challenge('Basic realm="a"'), "/mute": lambda _: challenge()}
    site = serve(routes | {"/": lambda request: page if isinstance(it := gate(request), str) else it})
    log = crawl(site.url, tmp_path, *GIVEN)
    assert site.got("/weak") and site.got("/mute") and BASIC not in authorizations(site)
    assert set(authorizations(foreign)) == {None}
    assert log.find("GET", "/weak")[0]["response"]["status_code"] == 401


def basic_gate(page, *offers):
    return lambda request: page if request.headers.get("Authorization") == BASIC else challenge(*offers)


def test_a_site_that_challenges_on_some_paths(serve, tmp_path):
    inner = links("/staff/boss", "/others/a", "/staff/deep/a")
    site = serve(
        {
            "/": links("/staff/a"),
            "/staff/a": basic_gate(inner, 'Basic realm="staff"'),
            "/staff/boss": lambda _: challenge('Basic realm="staff"'),
            "/others/a": lambda _: challenge('Basic realm="others"'),
        }
    )
    done = gillnet("crawl", site.url, "-o", tmp_path, *GIVEN, *STATIC)
    assert done.returncode == 0 and "asks for no password" in done.stderr
    assert set(authorizations(site, "/")) == {None}
    assert authorizations(site, "/staff/deep/a") == authorizations(site, "/staff/boss") == [BASIC]
    assert authorizations(site, "/others/a") == [None, BASIC]


def test_an_api_whose_401_names_no_scheme(serve, tmp_path):
    site = serve({"*": basic_gate(links("/next"))})
    assert (
        crawl(site.url, tmp_path / "a", *GIVEN, *STATIC).find("GET", "/next")[0]["response"]["status_code"]
        == 200
    )
    site.seen.clear()
    done = gillnet("crawl", site.url, "-o", tmp_path / "b", "--basic-auth", "ann:no", *STATIC)
    assert done.returncode and "refused the name and password" in done.stderr
    assert len(list(filter(None, authorizations(site)))) == 1


def test_a_form_beside_a_challenge_is_filled_in(serve, tmp_path):
    form = "<form method=post action=/in><input name=user><input type=password name=pass><button>Sign in"
    offer = {"WWW-Authenticate": "Negotiate"}
    site = serve({"/": lambda _: html(form, status=401, headers=offer), "/in": links("/home")})
    gillnet("crawl", site.url, "-o", tmp_path, "--username", USER, "--password", PASSWORD, *STATIC)
    assert site.got("/in")[0].form["pass"] == PASSWORD
    assert set(authorizations(site)) == {None}


def test_the_scheme_is_named_and_resume_goes_on_with_a_password(apache, tmp_path):
    done = gillnet("crawl", f"{apache.url}/digest/", "-o", tmp_path, *STATIC)
    assert "asks for a password (Digest)" in done.stderr
    assert crawl(f"{apache.url}/digest/", tmp_path, "--resume", *GIVEN).find("GET", "/digest/status.html")


def test_browse_answers_challenges_too(apache, tmp_path):
    command = [
        GILLNET,
        "browse",
        f"{apache.url}/digest/",
        "-o",
        tmp_path,
        "--browser",
        find_browser(),
        *GIVEN,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as browse:
        try:
            assert f"200 POST {apache.url}/digest/echo.cgi\n" in browse.stdout
        finally:
            browse.send_signal(signal.SIGINT)
        browse.stdout.read()
    log = Log(tmp_path)
    assert not any(
        "Authorization" in entry["request"]["headers"] for entry in log.entries + log.risky_entries
    )


def test_a_password_that_stops_working_ends_the_run(serve, tmp_path):
    gate = basic_gate(links("/next"), "Basic")
    site = serve({"*": lambda request: challenge("Basic") if site.got("/next") else gate(request)})
    done = gillnet("crawl", site.url, "-o", tmp_path, *GIVEN, *STATIC)
    assert done.returncode and "no longer accepts" in done.stderr


def test_a_fleet_signs_in_and_stops_at_a_wrong_password(apache, serve, tmp_path):
    site = serve({"/": links("/a/1", "/b/2", "/c/3"), "/robots.txt": None, "/sitemap.xml": None})
    site.routes["*"] = lambda _: challenge("Basic")
    with running_fleet(tmp_path) as fleet:
        fleet.workers(1)
        form = ("--username", f"{DOMAIN}\\{USER}", "--password", PASSWORD, "--cookie", "__Host-a=1")
        assert fleet.crawl(f"{apache.url}/windows/", "right", *form).popen.wait(100) == 0
        assert Log(tmp_path / "right").find("POST", "/windows/echo.cgi")[0]["response"]["status_code"] == 200
        wrong = fleet.crawl(site.url, "wrong", *GIVEN, *STATIC, "--cookie", "__Host-a=1")
        assert wrong.popen.wait(100) and "refused the name and password" in wrong.output
    assert authorizations(site).count(BASIC) == 1
    assert {seen.headers["Cookie"] for seen in site.seen if "Authorization" in seen.headers} == {"__Host-a=1"}


def test_a_socket_and_a_body_survive_a_challenge_that_closes_the_connection(serve, tmp_path):
    async def socket(request):
        await (answer := web.WebSocketResponse()).prepare(request)
        return answer

    def gate(request):
        if request.headers.get("Authorization") != BASIC:
            (refusal := challenge("Basic")).enable_chunked_encoding()
            refusal.force_close()
            return refusal
        return socket(request) if request.path == "/a/socket" else None

    script = """new WebSocket(`ws://${location.host}/a/socket`).onopen = () => fetch('/open');
        fetch(atob('L2IvcG9zdA=='), {method: 'POST', body: 'a=1'})"""
    site = serve({"/": f"<script>{script}</script>", "/a/socket": gate, "/b/post": gate})
    crawl(site.url, tmp_path, *GIVEN)
    assert site.got("/open")
    assert (BASIC, b"a=1") in {(seen.headers.get("Authorization"), seen.body) for seen in site.got("/b/post")}
