"""`mitmdump -s addon/capture.py`, alone and with an explorer attached."""

import asyncio
import shutil
import socket
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from aiohttp import web
from mitmproxy.test import taddons, tflow

from addon.plugin import Gillnet
from addon.protocol.cause import Cause, Control
from addon.storage.store import Store
from explorer.errors import UserError
from tests.addon.rig import CAPTURE, Mitmdump, Rig, begin, lines, send, site_certificate
from tests.waiting import until

# A second script: short deadlines, and a guard with a fault in it.
TUNING = """
from addon.protocol import limits
from addon.guard import Guard

limits.SLOT_SECONDS, limits.RESPONSE_SECONDS = 0.2, 3
judge = Guard.judge
Guard.judge = lambda self, request, cause: 1 / 0 if "fault" in request.url else judge(self, request, cause)
"""


@pytest.fixture(scope="module")
def mitmdump(tmp_path_factory):
    home = tmp_path_factory.mktemp("mitmdump")
    (home / "tuning.py").write_text(TUNING)
    with Mitmdump(home, "-s", "tuning.py", "--ssl-insecure", "--set", "stream_large_bodies=1m") as mitmdump:
        yield mitmdump


@pytest.fixture
def rig(mitmdump):
    with Rig.attach(mitmdump.url) as rig:
        yield rig


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return site_certificate(tmp_path_factory.mktemp("tls"))[0]


def logged(mitmdump, url):
    path = mitmdump.folder / "requests.jsonl"
    with Store.open(mitmdump.folder) as store:
        until(lambda: [record for record in store.records() if (record.url, record.status) == (url, 200)])
    return until(lambda: [line for line in lines(path) if line["request"]["endpoint"] == url])[0]


def test_records_exact_bytes_and_leaves_out_assets_and_third_parties(mitmdump, serve):
    site, tracker = serve(), serve()
    send(mitmdump.url, f"{site.url}/logo.png")
    send(mitmdump.url, f"{tracker.url}/hit?u=1", headers={"Referer": f"{site.url}/"})
    send(mitmdump.url, f"{site.url}/upload", "POST", b"\xff\x00")
    line = logged(mitmdump, f"{site.url}/upload")
    assert line["request"]["body_base64"] == "/wA="
    assert site.got("/logo.png") and tracker.seen
    text = (mitmdump.folder / "requests.jsonl").read_text()
    assert "logo.png" not in text and tracker.url not in text


def test_an_endless_response_streams_through_and_is_recorded(mitmdump, serve):
    async def endless(request):
        await (response := web.StreamResponse(headers={"Content-Type": "text/html"})).prepare(request)
        await response.write(b"first\n")
        await asyncio.sleep(100)

    site = serve({"/feed": endless})
    with closing(begin(mitmdump.url, f"{site.url}/feed")) as connection:
        assert connection.getresponse().readline() == b"first\n"
        assert logged(mitmdump, f"{site.url}/feed")["cause"] == "manual"


def test_links_on_pages_browsed_by_hand_are_kept_for_a_crawl(mitmdump, rig, serve):
    site = serve({"/": '<a href="/unvisited">More</a>'})
    send(mitmdump.url, f"{site.url}/")
    rig.flush(hints=True)
    with Store.open(mitmdump.folder) as store:
        assert (f"{site.url}/", f"{site.url}/unvisited") in [(page, hint.url) for page, hint in store.hints()]


def test_only_the_attached_explorer_is_guarded(mitmdump, rig, serve, tls):
    site = serve(tls=tls)
    rig.arm(site)
    delete = Cause("action", control=Control("Delete"))
    assert rig.send(f"{site.url}/list").body == b"ok"
    rig.send(f"{site.url}/rows/1", delete, method="POST", body=b"x" * 2_000_000)
    send(mitmdump.url, f"{site.url}/rows/2", "DELETE", ca_file=mitmdump.ca_file)
    assert [seen.path for seen in site.seen] == ["/list", "/rows/2"]
    assert [record.cause for record in rig.records(site)] == ["load", "action", "manual"]
    assert rig.proxy.folder == mitmdump.folder


def test_a_fault_in_the_guard_holds_the_request(rig, serve):
    site = serve()
    rig.arm(site)
    assert rig.send(f"{site.url}/fault", method="POST").status == 502
    assert site.seen == []


def test_a_long_poll_gives_up_its_slot_and_is_cut_off(rig, serve):
    site = serve({"/poll": lambda _: asyncio.sleep(100)})
    rig.arm(site, concurrency=1)
    with closing(begin(rig.proxy.url, f"{site.url}/poll")) as connection:
        until(lambda: site.seen)
        assert rig.send(f"{site.url}/next").status == 200
        assert connection.getresponse().status == 502
    assert {urlsplit(r.url).path: r.reason[:7] for r in rig.records(site)}["/poll"] == "timeout"


def test_one_explorer_at_a_time_and_its_listener_closes_with_its_link(mitmdump, serve):
    site = serve()
    with Rig.attach(mitmdump.url) as rig:
        rig.arm(site)
        with pytest.raises(UserError, match="Another crawl is attached"):
            Rig.attach(mitmdump.url)
        connection = begin(rig.proxy.url, f"{site.url}/")
        connection.getresponse().read()
    assert connection.sock.recv(1) == b""
    connection.close()
    with Rig.attach(mitmdump.url), pytest.raises(ConnectionError), socket.socket() as client:
        client.connect(("127.0.0.1", urlsplit(rig.proxy.url).port))
    assert send(mitmdump.url, f"{site.url}/").status == 200


def test_a_reloaded_script_appends_and_an_exit_records_the_last_request(tmp_path, serve):
    site = serve({"/last": "<a href=/more>More</a>"})
    script = shutil.copytree(CAPTURE.parent, tmp_path / "copy" / "addon") / CAPTURE.name
    with Mitmdump(tmp_path, script=script) as mitmdump:
        send(mitmdump.url, f"{site.url}/first")
        script.touch()
        until(lambda: mitmdump.log.read_text().count("Gillnet records into") == 2)
        send(mitmdump.url, f"{site.url}/last")
    assert mitmdump.process.returncode == 0
    urls = [line["request"]["endpoint"] for line in lines(mitmdump.folder / "requests.jsonl")]
    assert urls == [f"{site.url}/first", f"{site.url}/last"]


def test_a_page_cannot_ask_for_the_link(mitmdump):
    assert send(mitmdump.url, "http://gillnet.invalid/").status == 403


def test_joins_http2_cookies_and_refuses_remote_clients(tmp_path):
    async def capture():
        with taddons.context(addon := Gillnet()) as context:
            context.configure(addon, gillnet_output=str(tmp_path))
            addon.running()
            flow = tflow.tflow(resp=True)
            flow.request.http_version = "HTTP/2.0"
            flow.request.headers.fields = ((b"cookie", b"a=1"), (b"cookie", b"b=2"))
            await addon.request(flow)
            addon.response(flow)
            flow.client_conn.peername = ("192.0.2.7", 1)
            addon.client_connected(flow.client_conn)
            addon.done()
            return flow.client_conn.error

    assert "gillnet_remote" in asyncio.run(capture())
    raw = lines(tmp_path / "requests.jsonl")[0]["request"]["raw"]
    assert "\r\nHost: address:22\r\ncookie: a=1; b=2\r\n" in raw


@pytest.mark.parametrize(
    ("options", "message"),
    [(("--set", "gillnet_ouput=x"), "no option gillnet_ouput"), (("-s", CAPTURE), ".venv/bin/mitmdump")],
)
def test_says_in_one_line_why_it_cannot_start(tmp_path, options, message):
    (tmp_path / "lack.py").write_text("import sys; sys.modules['msgspec'] = None")
    mitmdump = Mitmdump(tmp_path, *options, script="lack.py" if CAPTURE in options else CAPTURE)
    try:
        assert mitmdump.process.wait(60) == 1
    except subprocess.TimeoutExpired:
        mitmdump.process.kill()
        raise
    assert message in mitmdump.log.read_text()
    assert "Traceback" not in mitmdump.log.read_text()
