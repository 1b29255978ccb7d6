"""Each credential reaches only the server that it is for, and a target cannot steer the terminal."""

import os
import pty
import signal
import ssl
import subprocess
from contextlib import suppress

import psutil
import pytest
from aiohttp import web

from explorer.system.browser_install import find_browser
from tests.addon.proxy.test_connections import client_certificate
from tests.addon.rig import Mitmdump, site_certificate
from tests.crawling import GILLNET, Log, crawl, gillnet
from tests.waiting import until

STATIC = ("--mode", "static")


def values(site, header):
    return {each.headers.get(header) for each in site.seen}


def redirect(url):
    return web.Response(status=302, headers={"Location": url})


def browse(site, until_seen, *flags):
    command = [GILLNET, "browse", site.url, "--browser", find_browser(), *flags]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        try:
            until(until_seen, 90)
        finally:
            run.send_signal(signal.SIGINT)


@pytest.mark.parametrize("how", ["crawl", "browse", "attach"])
def test_the_upstream_proxys_password_stays_out_of_tunnels(serve, tmp_path, how):
    site = serve({"/": "<script>new WebSocket(`ws://${location.host}/socket`)</script>"})
    (tmp_path / "upstream").mkdir()
    # It asks for the password, and removes it from what it can see of a request.
    (tmp_path / "upstream" / "strict.py").write_text(
        "from mitmproxy import http\n"
        "tunnels = set()\n"
        "def http_connect(flow):\n"
        "    requestheaders(flow)\n"
        "    tunnels.add(flow.client_conn.id)\n"
        "def requestheaders(flow):\n"
        "    headers = flow.request.headers\n"
        "    if flow.client_conn.id not in tunnels and not headers.pop('proxy-authorization', 0):\n"
        "        flow.response = http.Response.make(407)\n"
    )
    with Mitmdump(tmp_path / "upstream", script="strict.py") as upstream:
        address = upstream.url.replace("http://", "me:swordfish@")
        if how == "crawl":
            crawl(site.url, tmp_path / "out", "--proxy", address)
            assert "swordfish" not in (tmp_path / "out" / "report.html").read_text()
        elif how == "browse":
            browse(site, lambda: site.got("/socket"), "-o", tmp_path / "out", "--proxy", address)
        else:
            with Mitmdump(tmp_path, "--mode", f"upstream:{upstream.url}", "--upstream-auth", "me:x") as own:
                gillnet("crawl", site.url, "--attach", own.url)
    assert site.got("/socket")
    assert values(site, "Proxy-Authorization") == {None}


@pytest.mark.parametrize("how", ["crawl", "browse", "attach"])
def test_only_servers_in_scope_are_shown_the_client_certificate(serve, tmp_path, how):
    context, authority = site_certificate(tmp_path)
    certificate = client_certificate(tmp_path / "client.pem")
    context.load_verify_locations(certificate)
    context.verify_mode = ssl.CERT_OPTIONAL
    shown = {}

    def note(request):
        shown.setdefault(request.url.port, set()).add(bool(request.get_extra_info("peercert")))

    foreign, api = serve({"*": note}, tls=context), serve({"*": note}, tls=context)
    page = f"<script src={foreign.url}/a.js></script><script src={api.url}/a.js></script>"
    site = serve({"/": lambda request: note(request) or page, "*": note}, tls=context)
    scope = ("--scope", f"{api.url}/v1")
    flags = (*scope, "-o", tmp_path / "out", "--client-cert", certificate, "--ca-file", authority)
    if how == "crawl":
        gillnet("crawl", site.url, *flags)
    elif how == "browse":
        browse(site, lambda: len(shown) == 3, *flags)
    else:
        with Mitmdump(tmp_path, "--ssl-insecure", "--set", f"client_certs={certificate}") as own:
            gillnet("crawl", site.url, *scope, "--attach", own.url)
    assert shown == {site.port: {True}, api.port: {True}, foreign.port: {False}}


@pytest.mark.parametrize("command", ["crawl", "links"])
def test_another_port_gets_no_header_typed_cookie_or_learnt_token(serve, tmp_path, command):
    other = serve()
    site = serve(
        {
            "/": f"""<script src={other.url}/embedded.js></script><script src=/moved.js></script>
                <a href={other.url}/linked>Other</a><a href=/away>Away</a><script>
                fetch('/api', {{headers: {{'X-Auth-Token': 'learnt'}}}});
                fetch('{other.url}/data', {{credentials: 'include'}});
                new WebSocket('{other.url.replace("http", "ws")}/socket')</script>""",
            "/moved.js": lambda _: redirect(f"{other.url}/redirected.js"),
            "/away": lambda _: redirect(f"{other.url}/landing"),
        }
    )
    flags = ("-o", tmp_path, "--cookie", "sid=typed", "-H", "X-Key: given", "--basic-auth", "ann:pw")
    assert gillnet(command, site.url, *flags).returncode == 0
    assert gillnet("replay", tmp_path).returncode == 0
    assert "sid=typed" in values(site, "Cookie") and values(site, "X-Key") == {"given"}
    assert other.got("/embedded.js") and other.got("/redirected.js")
    for header in ("Cookie", "X-Key", "Authorization", "X-Auth-Token", "Via"):
        assert values(other, header) == {None}, header


def test_credentials_in_a_url_are_for_that_site_alone(serve, tmp_path):
    def ask(_):
        return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="staff"'})

    other = serve({"*": ask})
    page = f"<a href={other.url}/page>Other</a>"
    site = serve({"/": lambda request: page if "Authorization" in request.headers else ask(request)})
    crawl(site.url.replace("//", "//ann:pw@"), tmp_path, *STATIC, "--scope", other.url, "-H", "X-Key: given")
    assert gillnet("replay", tmp_path).returncode == 0
    assert values(site, "Authorization") == {None, "Basic YW5uOnB3"}
    assert (values(other, "Authorization"), values(other, "X-Key")) == ({None}, {"given"})


def test_an_attached_crawl_resumes_the_proxys_folder_and_no_other(serve, tmp_path):
    first = serve()
    site = serve({"/": "<a href=/a>A</a><a href=/b>B</a><a href=/c>C</a>"})
    crawl(first.url, tmp_path / "gillnet-out", *STATIC, "-H", "X-Key: first", "--writes", "all")
    with Mitmdump(tmp_path) as proxy:

        def attach(*arguments):
            return gillnet("crawl", *arguments, "--attach", proxy.url, *STATIC, cwd=tmp_path)

        assert attach(site.url, "--resume", "--max-pages", 1, "-H", "X-Own: 1").returncode == 0
        assert "unfinished crawl" in attach(site.url).stderr
        assert "another site" in attach(first.url, "--resume").stderr
        assert attach("--resume").returncode == 0
    assert {"/a", "/b", "/c"} <= {each.path for each in site.seen}
    assert (values(site, "X-Own"), values(first, "X-Own")) == ({"1"}, {None})
    assert "writes" not in Log(proxy.folder).query("SELECT value FROM meta WHERE name = 'settings'")[0][0]
    assert values(site, "X-Key") == {None}


def test_an_attached_crawl_takes_no_header_from_a_folder_nearby(serve, tmp_path):
    first, site = serve(), serve()
    crawl(first.url, tmp_path / "gillnet-out", *STATIC, "-H", "X-Key: first")
    with Mitmdump(tmp_path) as proxy:
        gillnet("crawl", site.url, "--resume", "--attach", proxy.url, *STATIC, cwd=tmp_path)
    assert values(site, "X-Key") == {None}


def test_a_new_start_url_inherits_no_credentials(serve, tmp_path):
    first, new = serve(), serve()
    crawl(first.url, tmp_path, *STATIC, "-H", "X-Key: first")
    for command in (("crawl", "--resume"), ("browse", "--browser", find_browser())):
        assert "remembers --header" in gillnet(*command, first.url, new.url, "-o", tmp_path).stderr
    assert not new.seen
    crawl(first.url, tmp_path, new.url, "--resume", "-H", "X-Key: both")
    assert values(new, "X-Key") == {"both"}


def test_no_child_gets_the_variables_but_a_login_script_does(serve, tmp_path):
    environments = {}

    def look(request):
        for child in psutil.Process(run.pid).children(recursive=True):
            with suppress(psutil.Error):
                environments[child.pid] = repr((child.environ(), child.cmdline()))

    site = serve({"/in": look})
    (tmp_path / "login.py").write_text(
        "import os, subprocess\n"
        "async def login(page):\n"
        "    child = subprocess.getoutput('echo $GILLNET_PASSWORD')\n"
        f"    await page.goto(f'{site.url}/in?own={{os.environ[\"GILLNET_PASSWORD\"]}}&child={{child}}')\n"
    )
    command = [GILLNET, "crawl", site.url, "-o", tmp_path / "out", "--login-script", tmp_path / "login.py"]
    secrets = {"GILLNET_PASSWORD": "swordfish", "GILLNET_HEADER": "X-Key: swordfish"}
    with subprocess.Popen(command, env=os.environ | secrets, stdout=subprocess.DEVNULL) as run:
        pass
    assert site.got("/in")[0].query == {"own": "swordfish", "child": ""}
    assert values(site, "X-Key") == {"swordfish"}
    assert len(environments) >= 3
    assert "swordfish" not in repr(environments)


def on_a_terminal(*arguments):
    screen, terminal = pty.openpty()
    environment = os.environ | {"GILLNET_DEBUG": "1", "TERM": "xterm"}
    with subprocess.Popen([GILLNET, *arguments], stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        output = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 65536):
                output += chunk
    os.close(screen)
    return output.decode()


def test_a_targets_text_cannot_steer_the_terminal(serve, tmp_path):
    text = "Hostile\x1b]0;title\x07\x9b31m"
    site = serve({"/": f"<button onclick=\"fetch('/x' + 1)\">{text}</button>"})
    (tmp_path / "urls").write_text(f"{site.url}/Hostile\x9b31m\n")
    for arguments in (("crawl", site.url, "-o", tmp_path / "out"), ("dedup", tmp_path / "urls")):
        output = on_a_terminal(*arguments)
        assert "Hostile" in output
        assert not any(piece in output for piece in ("\x1b]", "\x07", "\x9b"))
    assert "\x9b" in gillnet("dedup", tmp_path / "urls").stdout
