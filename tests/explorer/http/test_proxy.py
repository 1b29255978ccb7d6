import os
import resource
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import psutil
import pytest

from addon.protocol.records import Record
from addon.storage.recorder import Recorder
from addon.storage.store import Store
from explorer.errors import UserError
from tests.addon.rig import ROOT, Rig, lines, site_certificate
from tests.waiting import until

PARENT = """
import asyncio, pathlib, subprocess, sys
from explorer.http.proxy_launch import start_proxy
from explorer.settings import Settings

async def main():
    proxy = await start_proxy(Settings(), pathlib.Path(sys.argv[1]), manual=True)
    subprocess.run(["curl", "--noproxy", "", "-x", proxy.manual_url, sys.argv[2]], capture_output=True)
    print("mitmproxy" in sys.modules, flush=True)
    await asyncio.sleep(100)

asyncio.run(main())
"""


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_no_child_outlives_a_killed_parent_and_the_files_are_complete(tmp_path, serve):
    site = serve({"/": "<a href=/more>More</a>"})
    with subprocess.Popen(
        [sys.executable, "-c", PARENT, tmp_path, f"{site.url}/"], stdout=subprocess.PIPE, cwd=ROOT
    ) as parent:
        try:
            imports_mitmproxy = parent.stdout.readline().decode().strip()
            until(lambda: len(psutil.Process(parent.pid).children(recursive=True)) == 2)
            children = psutil.Process(parent.pid).children(recursive=True)
            assert os.getpgid(children[0].pid) != os.getpgid(parent.pid)
        finally:
            parent.kill()
    until(lambda: all(map(has_ended, children)))
    assert imports_mitmproxy == "False"
    assert len(lines(tmp_path / "requests.jsonl")) == 1


def test_a_crash_is_reported_and_the_next_proxy_appends(tmp_path, serve):
    site = serve()
    with Rig.start(tmp_path) as rig:
        with pytest.raises(UserError, match="Another crawl or capture is writing"):
            Rig.start(tmp_path)
        rig.arm(site)
        rig.send(f"{site.url}/first")
        rig.flush()
        os.kill(rig.proxy.pid, signal.SIGKILL)
        with pytest.raises(UserError, match="stopped unexpectedly"):
            rig.flush()
        assert rig.proxy.lost.done()
    with Rig.start(tmp_path) as rig:
        rig.arm(site)
        rig.send(f"{site.url}/first")
        rig.send(f"{site.url}/second")
        assert [exchange.novel for exchange in rig.received()] == [False, True]
        counts = rig.run(rig.proxy.compact())
    assert (counts.kept, counts.merged, counts.sent) == (2, 1, 3)
    assert not rig.proxy.lost.done()


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_disk_that_takes_no_more_stops_the_proxy_and_leaves_a_store_that_opens(tmp_path, serve):
    site = serve()
    with Rig.start(tmp_path) as rig:
        rig.arm(site)
        rig.send(f"{site.url}/first")
        rig.flush()
        resource.prlimit(rig.proxy.pid, resource.RLIMIT_FSIZE, (200_000, 200_000))
        rig.send(f"{site.url}/search", method="POST", body=b"q=" + b"x" * 300_000)
        until(rig.proxy.lost.done)
        assert rig.proxy.lost.result().startswith(f"Cannot write to {tmp_path}")
    with Store.open(tmp_path) as store:
        assert [record.url for record in store.records()] == [f"{site.url}/first"]
    assert len(ElementTree.parse(tmp_path / "requests.xml").getroot()) == 1


def test_first_starts_share_one_authority_and_a_workers_records_feed_a_recorder(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: Rig.start(None), range(2))
    with first, second:
        assert first.proxy.spki == second.proxy.spki
        assert first.proxy.folder is None
        first.arm(site := serve())
        first.send(f"{site.url}/a")
        (record,) = first.received(Record)
    recorder = Recorder(tmp_path / "out")
    assert recorder.add(record)
    recorder.close()
    assert lines(tmp_path / "out" / "requests.jsonl")[0]["request"]["endpoint"] == f"{site.url}/a"


def test_chains_through_an_upstream_proxy_whose_authority_is_trusted(tmp_path, serve):
    tls, authority = site_certificate(tmp_path)
    site = serve(tls=tls)
    with Rig.start(tmp_path / "upstream", manual=True, ca_file=authority) as upstream:
        options = {"proxy": upstream.proxy.manual_url, "ca_file": upstream.proxy.ca_file}
        with Rig.start(tmp_path / "out", **options) as rig:
            rig.arm(site)
            assert rig.send(f"{site.url}/a").body == b"ok"
            rig.send(f"{site.url}/a", method="DELETE")
        assert [record.method for record in upstream.records(site)] == ["GET"]


def test_bad_input_gets_one_clear_line(tmp_path, serve):
    (file := tmp_path / "file").write_text("text")
    with socket.socket() as unopened:
        unopened.bind(("127.0.0.1", 0))
        for connect, first, options, message in [
            (Rig.attach, f" 127.0.0.1:{unopened.getsockname()[1]} ", {}, "No proxy answers"),
            (Rig.attach, serve().url, {}, "not a proxy on this machine that runs Gillnet's addon"),
            (Rig.start, None, {"proxy": "socks5://127.0.0.1"}, "must look like"),
            (Rig.start, None, {"ca_file": file}, "PEM"),
            (Rig.start, None, {"client_cert": tmp_path / "none"}, "No such file"),
            (Rig.start, file / "out", {}, "Cannot write to"),
        ]:
            with pytest.raises(UserError, match=message):
                connect(first, **options)
