"""A folder of awkward requests, and the commands run in this process."""

import importlib
import json
from contextlib import closing

from click.testing import CliRunner

from addon.protocol.records import Record
from addon.storage.recorder import Recorder

SITE = "https://shop.test:8443"
FORM = ("Content-Type", "application/x-www-form-urlencoded")
JSON = ("Content-Type", "application/json")
MULTIPART = ("Content-Type", "multipart/form-data; boundary=B")
COOKIE = ("Cookie", "sid=s3cret; theme=dark")
BINARY = bytes(range(256))
UPLOAD = b'--B\r\nContent-Disposition: form-data; name="f"; filename="a.png"\r\n\r\n%b\r\n--B--\r\n' % BINARY
HOSTILE = "'\"; touch pwned; $(touch pwned) `touch pwned` \\ %s \x1b[2J ]]> <b> é"


def record(method, url, *headers, body=b"", answer=b"", **fields):
    fields = {"status": 200, "time": 1.8e9, "content_type": "text/html", **fields}
    return Record(
        method=method,
        url=url,
        headers=(COOKIE, *headers),
        body=body.encode() if isinstance(body, str) else body,
        response_headers=(("Content-Type", fields["content_type"]), ("Content-Encoding", "br")),
        response_body=answer or None,
        **fields,
    )


def held(method, url, risk, **fields):
    return record(method, url, outcome="held", status=0, risk=risk, reason="its button says so", **fields)


def awkward(site=SITE):
    order = {"note": HOSTILE, "$ref": "x", "lines": [{"sku": 7, "gift": None}, {"sku": "A"}]}
    return [
        record("GET", f"{site}/", answer=b"<h1>Shop</h1>"),
        record(
            "GET", f"{site}/find?q=a%20b&tag[]=1&tag[]=2", ("X-Note", HOSTILE), ("X-Empty", ""), status=404
        ),
        record("GET", f"{site}/items/7.html?tab=1", answer=BINARY, content_type="application/octet-stream"),
        record("GET", f"{site}/do?action=view&id=1"),
        record("GET", f"{site}/do?action=list&id=1"),
        record("HEAD", f"{site}/ping?x=$(touch%20pwned)"),
        record("POST", f"{site}/comments", FORM, body="text=%C3%A9+*&post=3", status=302),
        record("POST", f"{site}/note", ("Content-Type", "text/plain"), body="@/etc/hostname"),
        record("POST", f"{site}/upload", MULTIPART, body=UPLOAD),
        record("POST", f"{site}/blob", body=b"-" + BINARY),
        record(
            "POST",
            f"{site}/api/carts/12/lines",
            JSON,
            ("Authorization", "Bearer abc"),
            body=json.dumps(order, ensure_ascii=False, indent=1),
            answer=b'{"id": 5, "owner": "ann@shop.test"}',
            content_type="application/json",
            status=201,
        ),
        held("POST", f"{site}/rows/4", "delete", body="confirm=1"),
        held("PUT", f"{site}/profile", "edit", body='{"name":"Ann"}'),
        held("GET", f"{site}/bye?now=1", "sign-out"),
    ]


def folder_of(path, records):
    with closing(Recorder(path, store_pages=True)) as recorder:
        for each in records:
            recorder.add(each)
    return path


def run(name, *arguments):
    """Raises what the command raises."""
    command = importlib.import_module(f"explorer.cli.commands.{name}").command
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def export(folder, name, *flags):
    """Exports to a file or folder beside `folder`, and returns its path."""
    path = folder.with_name(f"{folder.name}.{name}")
    result = run("export", folder, "--format", name, "-o", path, *flags)
    assert result.exit_code == 0, result.output
    return path


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
