import json
import subprocess
import sys
from base64 import b64encode
from contextlib import closing

import pytest
from click.testing import CliRunner

from addon.protocol.policy import Policy
from addon.protocol.records import Record
from addon.storage.recorder import Recorder
from addon.storage.regroup import stored_rules
from addon.storage.store import Store, StoreError
from dedup import WEBSOCKET, Rules, read_capture
from explorer.cli.commands.dedup import command
from explorer.errors import UserError

BODIES = ["action=add&n=1", "action=add&n=2", "action=del&n=3"]
URL = "https://shop.test/do"


def run(data, *arguments):
    return CliRunner().invoke(command, arguments, input=data, catch_exceptions=False)


def raw(body):
    return f"POST /do HTTP/1.1\r\nHost: shop.test\r\n\r\n{body}"


def packed(body):
    return b64encode(raw(body).encode()).decode()


def har():
    answer = {"status": 200, "content": {"mimeType": "text/html", "text": "PHA+", "encoding": "base64"}}
    entries = [
        {"request": {"method": "POST", "url": URL, "postData": {"text": body}}, "response": answer}
        for body in BODIES
    ]
    return json.dumps({"log": {"version": "1.2", "entries": entries}}, indent=2)


def burp():
    answer = b64encode(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>").decode()
    items = "".join(
        f'<item><url>{URL}</url><request base64="true"><![CDATA[{packed(body)}]]></request>'
        f'<response base64="true">{answer}</response></item>\n'
        for body in BODIES
    )
    return f'<?xml version="1.0"?>\n<!DOCTYPE items [<!ELEMENT items (item*)>]>\n<items>{items}</items>\n'


def jsonl():
    answer = {"status_code": 200, "headers": {"content_type": "text/html"}, "body": "<p>"}
    lines = [
        {"request": {"method": "POST", "endpoint": URL, "raw": raw(body)}, "response": answer}
        for body in BODIES
    ]
    return "\n".join(map(json.dumps, lines))


@pytest.mark.parametrize("make", [har, burp, jsonl])
@pytest.mark.parametrize("opening", ["", "\ufeff\r\n"])
def test_a_capture_comes_back_in_its_own_format(make, opening):
    before, after = read_capture(make().encode()), read_capture(run(opening + make()).stdout_bytes)
    assert after.format == before.format
    assert after.records == [before.records[0], before.records[2]]
    request, response, _ = after.records[1]
    assert (request.method, request.url, request.body) == ("POST", URL, b"action=del&n=3")
    assert (response.status, response.content_type, response.body) == (200, "text/html", b"<p>")


def test_a_har_gives_the_messages_that_were_sent():
    frames = [{"type": "send", "data": "ping"}, {"type": "receive", "data": "pong"}]
    entry = {"request": {"method": "GET", "url": "wss://shop.test/"}, "_webSocketMessages": frames}
    records = read_capture(json.dumps({"log": {"entries": [entry]}}).encode()).records
    assert [(each.request.method, each.request.body) for each in records] == [
        ("GET", b""),
        (WEBSOCKET, b"ping"),
    ]


def test_an_untidy_list_is_read_and_bad_lines_are_named():
    result = run(b"\xef\xbb\xbfHTTP://H.test/a/1\r\n\r\n  h.test/a/2 \r\nnot a url\r\nh.test:81/\xff\r\n")
    assert result.stdout_bytes == b"HTTP://H.test/a/1\nh.test:81/\xff\n"
    assert result.stderr == "line 4 is not a URL: 'not a url'\nskipped 1 of 4 entries\n"


@pytest.mark.parametrize(
    ("data", "arguments", "cause"),
    [
        (har()[:-30], (), "not a complete HAR file"),
        ('<?xml version="1.0"?><!DOCTYPE items [<!ENTITY a "b">]><items/>', (), "entity"),
        ("http://h.test/".encode("utf-16"), (), "UTF-8"),
        ("", ("missing.txt",), "Cannot read missing.txt"),
        ("", ("--selector", "a", "--data", "a"), "both"),
    ],
    ids=["cut short", "entity", "utf-16", "missing", "contradiction"],
)
def test_a_refusal_names_its_cause(data, arguments, cause):
    with pytest.raises(UserError, match=cause):
        run(data, *arguments)


def test_explain_gives_both_reasons():
    text = run("h.test/a/1?do=add\nh.test/a/2?do=add\nh.test/a/1?do=del\n", "--explain").stdout
    assert "2 and 1 are both {int}" in text
    assert "only this has query do=add; only that has query do=del" in text


def test_a_folder_is_redone_with_the_new_rules(tmp_path):
    with pytest.raises(StoreError, match="holds no"):
        run("", str(tmp_path))
    with Store.open(tmp_path) as store:
        assert run("", "--dedup", "strict", str(tmp_path)).stderr.startswith("kept 0 requests")
        assert stored_rules(store) == Rules("strict")


def test_a_folder_keeps_the_rules_that_no_option_replaces(tmp_path):
    with closing(Recorder(tmp_path)) as recorder:
        recorder.configure(Policy(selectors=("id",)))
        for query in ("id=100&n=1", "id=100&n=2", "id=200&n=1"):
            recorder.add(Record(method="GET", url=f"{URL}?{query}", status=200))
        with pytest.raises(StoreError, match="Another crawl"):
            run("", str(tmp_path))
    for options, count in [
        ([], 2),
        (["--dedup", "exact"], 3),
        ([], 3),
        (["--dedup", "smart"], 2),
        (["--data", "id"], 1),
    ]:
        assert run("", *options, str(tmp_path)).stderr.startswith(f"kept {count} requests")
        assert len((tmp_path / "requests.jsonl").read_text().splitlines()) == count


def test_the_filter_loads_no_browser_or_proxy():
    code = "import sys, explorer.cli.commands.dedup; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"mitmproxy", "playwright", "graphql"} & set(loaded)
    assert {name.split(".")[1] for name in loaded if name.startswith("addon.")} <= {"system"}


@pytest.mark.parametrize("make", [har, burp])
@pytest.mark.parametrize("chunk", [64, 101, 257])
def test_a_capture_is_the_same_wherever_it_is_cut_into_chunks(monkeypatch, make, chunk):
    data = make().replace("do", "dö").encode()
    whole = read_capture(data)
    monkeypatch.setattr("dedup.formats._CHUNK", chunk)
    cut = read_capture(data)
    assert cut.records == whole.records
    assert read_capture(cut.write([each.source for each in cut.records])).records == whole.records
