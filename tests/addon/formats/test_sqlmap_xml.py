"""Real sqlmap reads requests.xml, and sends what it read to servers of our own."""

import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from addon.protocol.records import Record
from addon.storage.recorder import Recorder
from tests.addon.rig import site_certificate
from tests.sites.server import Site

FORM = ("Content-Type", "application/x-www-form-urlencoded")
JSON = ("Content-Type", "application/json")
MULTIPART = ("Content-Type", "multipart/form-data; boundary=B")
BROWSER = (
    ("accept", "image/avif,image/*,*/*;q=0.8"),
    ("cookie", "a=1; b=2"),
    ("accept-encoding", "br, zstd"),
)
RUN = "=" * 12


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """What sqlmap sent to a plain site, a TLS site on an odd port, and one that only a body names."""
    folder = tmp_path_factory.mktemp("sqlmap")
    plain, secure, bystander = Site(), Site(tls=site_certificate(folder / "tls")[0]), Site()
    quoted = f"{bystander.url} {RUN}\nGET /quoted?a=1 HTTP/1.1\nHost: 127.0.0.1:{bystander.port}\n\n"
    part = '--B\r\nContent-Disposition: form-data; name="note"\r\n\r\n{}\r\n--B--\r\n'
    requests = [
        ("GET", f"{secure.url}/query?q=a*b&r={RUN}&Host:x=1", BROWSER, ""),
        ("POST", f"{plain.url}/form", (FORM,), f"rule={RUN}&star=*"),
        ("POST", f"{secure.url}/json", (JSON,), json.dumps({"text": f"é * {quoted}"}, ensure_ascii=False)),
        ("POST", f"{plain.url}/multipart", (MULTIPART,), part.format(quoted)),
        ("WS", f"ws://127.0.0.1:{plain.port}/socket?a=1", (), "hello"),
    ]
    with closing(Recorder(folder / "out")) as recorder:
        for method, url, headers, body in requests:
            recorder.add(Record(method=method, url=url, headers=headers, body=body.encode(), status=200))
    command = [Path(sys.executable).with_name("sqlmap"), "-l", folder / "out" / "requests.xml", "--batch"]
    command += ["--skip-waf", "--skip-heuristics", "--test-filter=NONE", "--ignore-proxy", "--ignore-stdin"]
    run = subprocess.run([*command, f"--output-dir={folder}"], capture_output=True, text=True, timeout=200)
    yield plain, secure, bystander, quoted, run.stdout
    for site in (plain, secure, bystander):
        site.close()


def test_sqlmap_sends_each_request_with_its_values(sites):
    plain, secure, _, quoted, output = sites
    query = secure.got("/query", "GET")[0]
    assert query.query == {"q": "a*b", "r": RUN, "Host:x": "1"}
    assert (query.headers["Cookie"], query.host) == ("a=1; b=2", f"127.0.0.1:{secure.port}")
    assert plain.got("/form", "POST")[0].form == {"rule": RUN, "star": "*"}
    assert json.loads(secure.got("/json", "POST")[0].body) == {"text": f"é * {quoted}"}
    assert b'name="note"' in plain.got("/multipart", "POST")[0].body
    assert "total of 4 targets" in output


def test_the_targets_text_gives_sqlmap_no_instruction(sites):
    _, _, bystander, _, output = sites
    assert bystander.seen == []
    assert "custom injection marker" not in output
