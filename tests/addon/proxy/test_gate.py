"""The ports of a run serve that run and nobody else."""

import asyncio
import os
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
import pytest
from aiohttp import web

from addon.protocol.messages import LINK_HEADER, LINK_HOST, Hello, line
from addon.system import callers
from explorer.system.browser_install import find_browser
from tests.addon.rig import Mitmdump, send
from tests.crawling import GILLNET, crawl, gillnet
from tests.fleets import running_fleet
from tests.waiting import until

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
UPGRADE = ("-H", "Connection: Upgrade", "-H", "Upgrade: websocket", "-H", "Sec-WebSocket-Version: 13")


def curl(proxy, *arguments, **options):
    command = [
        "curl",
        "-qs",
        "-m",
        "20",
        "--noproxy",
        "",
        "-w",
        "%{http_code}",
        "-o",
        os.devnull,
        "-x",
        proxy,
    ]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, **options).stdout


def ports_of(pid):
    ports = set()
    for process in (root := psutil.Process(pid), *root.children(recursive=True)):
        try:
            ports |= {each.laddr.port for each in process.net_connections() if each.status == "LISTEN"}
        except psutil.NoSuchProcess:
            continue
    return ports


def stalling(serve):
    """A site that keeps a run busy, with a script's request or with a plain one."""

    async def stall(request):
        await asyncio.Event().wait()

    return serve({"/": "<script>fetch('/sta' + 'll')</script>", "/stall": stall})


@contextmanager
def running(site, *arguments):
    with subprocess.Popen([GILLNET, *map(str, arguments)], stdout=subprocess.DEVNULL) as run:
        try:
            until(lambda: site.got("/stall"), 90)
            yield run
        finally:
            run.send_signal(signal.SIGINT)


def assert_refuses(port, site):
    proxy, url = f"http://127.0.0.1:{port}", f"{site.url}/stranger"
    for flags in ((), ("--proxytunnel",), UPGRADE, ("--proxytunnel", *UPGRADE)):
        assert curl(proxy, *flags, url) == "000"
    if os.geteuid() == 0:
        assert curl(proxy, url, user=NOBODY) == "000"
    assert not site.got("/stranger")


@pytest.mark.parametrize("command", ["crawl", "links", "browse"])
def test_a_run_has_one_port_and_it_refuses_strangers(serve, tmp_path, command):
    site = stalling(serve)
    with running(site, command, site.url, "-o", tmp_path, "--browser", find_browser()) as run:
        (port,) = ports_of(run.pid)
        assert_refuses(port, site)
    assert b"/stranger" not in b"".join(path.read_bytes() for path in tmp_path.iterdir())


def test_so_has_a_replay(serve, tmp_path):
    site = stalling(serve)
    stall, site.routes["/stall"] = site.routes["/stall"], "<p>Quick"
    site.routes["/"] = "<a href=/stall>Next</a>"
    crawl(site.url, tmp_path, "--mode", "static")
    site.routes["/stall"], site.seen[:] = stall, []
    with running(site, "replay", tmp_path) as run:
        (port,) = ports_of(run.pid)
        assert_refuses(port, site)


def test_so_have_a_fleets_worker_and_its_coordinator(serve, tmp_path):
    site = stalling(serve)
    with running_fleet(tmp_path) as fleet:
        processes = *fleet.workers(1), fleet.crawl(site.url, "out")
        until(lambda: site.got("/stall"), 90)
        for process in processes:
            (port,) = ports_of(process.popen.pid)
            assert_refuses(port, site)


def test_under_attach_only_the_users_own_port_serves_others(serve, tmp_path):
    site = stalling(serve)
    with Mitmdump(tmp_path) as proxy, running(site, "crawl", site.url, "--attach", proxy.url) as run:
        assert not ports_of(run.pid)
        (port,) = ports_of(proxy.process.pid) - {urlsplit(proxy.url).port}
        assert_refuses(port, site)
        assert curl(proxy.url, f"{site.url}/mine") == "200"
    assert site.got("/mine")


@needs_root
def test_another_user_cannot_attach(tmp_path):
    with Mitmdump(tmp_path) as proxy, socket.create_server(("127.0.0.1", 0)) as callback:
        # The shell becomes curl, so $$ is the caller's true process id.
        for pid in ("$$", os.getpid()):
            header = f"{LINK_HEADER}: {callback.getsockname()[1]} token {pid}"
            script = f'exec curl -qs --noproxy "" -w %{{http_code}} -x {proxy.url} -H "{header}" {LINK_HOST}'
            assert subprocess.run(["sh", "-c", script], capture_output=True, user=NOBODY).stdout == b"403"
        callback.setblocking(False)
        with pytest.raises(BlockingIOError):
            callback.accept()


def test_a_proxy_that_is_not_what_it_claims_gets_no_policy(serve, tmp_path):
    links = []

    def call_back(request):
        port, token, explorer = request.headers[LINK_HEADER].split()
        links.append(socket.create_connection(("127.0.0.1", int(port))))
        links[0].sendall(line(Hello(token, int(explorer), str(tmp_path), "", "")))
        return web.Response(status=204)

    done = gillnet("crawl", serve().url, "--attach", serve({"/": call_back}).url, "-H", "X-Key: secret")
    assert "is not yours" in done.stderr
    with links[0] as link:
        assert link.recv(1) == b""


def test_workers_and_popups_belong_to_the_crawl_whatever_playwright_is_told(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_DISABLE_FORCED_CHROMIUM_PROXIED_LOOPBACK", "1")
    seen = threading.Event()

    async def wait_for_workers(request):
        await asyncio.to_thread(seen.wait, 30)

    def note(request):
        if site.got("/from-service") and site.got("/from-shared"):
            seen.set()

    site = serve(
        {
            "/": """<script>navigator.serviceWorker.register('/service.js'); new SharedWorker('/shared.js');
                fetch(atob('L3dhaXQ='))</script>
                <button onclick="window.open(atob('L3BvcHVw'))">Open</button>
                <button onclick="fetch('/notes/' + 1, {method: 'DELETE'})">Delete</button>""",
            "/service.js": "fetch(atob('L2Zyb20tc2VydmljZQ=='))",
            "/shared.js": "fetch(atob('L2Zyb20tc2hhcmVk'))",
            "/wait": wait_for_workers,
            "*": note,
        }
    )
    log = crawl(site.url, tmp_path)
    assert {"/from-service", "/from-shared", "/popup"} <= log.paths & {each.path for each in site.seen}
    assert "DELETE /notes/1" in log.risky
    assert not site.got("/notes/1")


@pytest.mark.parametrize("sock_diag", [True, False])
def test_a_peer_is_known_with_and_without_linuxs_shortcut(monkeypatch, sock_diag):
    if not sock_diag:
        monkeypatch.setattr(callers, "_has_sock_diag", lambda: False)
    with socket.create_server(("127.0.0.1", 0)) as server, subprocess.Popen(["cat"], stdin=-1) as other:
        own = server.getsockname()
        with subprocess.Popen(["curl", "-qs", "--noproxy", "*", f"127.0.0.1:{own[1]}"]) as child:
            connection, peer = server.accept()
            with connection:
                assert callers.ProcessTree(os.getpid()).is_peer(peer, own)
                assert callers.is_own_users(child.pid, peer, own)
                assert not callers.ProcessTree(other.pid).is_peer(peer, own)
        assert not callers.ProcessTree(os.getpid()).is_peer(peer, own)


# Each stands for a release of mitmproxy in which something that the gate relies on has changed.
BREAKS = {
    "refuse another process": "connection.Client.error = property(lambda self: None, lambda self, _: None)",
    "stop a request that was not judged": "server_hooks.ServerConnectHook.name = 'renamed'",
    "close a connection unused": "server_hooks.ServerConnectedHook.name = 'renamed'",
    "know the crawl": "layers.http.HttpRequestHook.name = 'renamed'",
    "cannot guard": "del mode_servers.ServerInstance.make",
}


@pytest.mark.parametrize("duty", BREAKS)
def test_a_gate_that_does_not_work_stops_the_crawl(serve, tmp_path, monkeypatch, duty):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nif 'addon.embedded' in sys.orig_argv:\n"
        "    from mitmproxy import connection\n"
        "    from mitmproxy.proxy import layers, mode_servers, server_hooks\n"
        f"    {BREAKS[duty]}\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    site = serve()
    done = gillnet("crawl", site.url, "-o", tmp_path / "out", "--mode", "static")
    assert (done.returncode, site.seen) == (1, [])
    assert "Nothing was sent" in done.stderr and duty in done.stderr


def test_the_check_leaves_nothing_in_the_log_or_at_an_upstream_proxy(serve, tmp_path):
    upstream, site = serve(), serve()
    with Mitmdump(tmp_path, "--mode", f"upstream:{upstream.url}") as proxy:
        assert gillnet("crawl", site.url, "--attach", proxy.url, "--mode", "static").returncode == 0
        assert send(proxy.url, f"{site.url}/mine").status == 200
    assert upstream.got("/robots.txt") and not any("check" in each.path for each in upstream.seen)
    assert b"gillnet-check" not in b"".join(path.read_bytes() for path in proxy.folder.iterdir())
