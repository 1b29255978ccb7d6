import json
import re
import subprocess
from base64 import b64decode
from pathlib import Path

import jsonschema
import openapi_spec_validator
import pytest
from referencing import Registry
from referencing.jsonschema import DRAFT6

from addon.exports.registry import FORMATS
from addon.formats.shell import curl_command
from dedup import Request, read_capture
from tests.addon.exports.samples import BINARY, JSON, SITE, awkward, export, folder_of, record, run

HAR_SCHEMAS = Path(__file__).parents[3] / "node_modules/har-schema/lib"
RISKY = ("--risky", "edit,delete,sign-out")


@pytest.fixture
def folder(tmp_path):
    others = [
        record("WS", "wss://shop.test:8443/live", body=BINARY),
        record("PROPFIND", f"{SITE}/dav"),
        record("GET", "http://api.shop.test/items/9f8e7d6c5b4a.html?lang=en"),
        record("POST", f"{SITE}/deep", JSON, body="[" * 900 + "]" * 900),
    ]
    return folder_of(tmp_path / "out", awkward() + others)


def test_har_passes_its_schema(folder):
    schemas = {path.name: json.loads(path.read_text()) for path in HAR_SCHEMAS.glob("*.json")}
    registry = Registry().with_resources((name, DRAFT6.create_resource(s)) for name, s in schemas.items())
    document = json.loads(export(folder, "har", *RISKY).read_bytes())
    jsonschema.Draft6Validator(schemas["har.json"], registry=registry).validate(document)
    assert len(document["log"]["entries"]) == 18
    posted = [entry["request"].get("postData", {}) for entry in document["log"]["entries"]]
    assert any("_base64" in each for each in posted) and not any("encoding" in each for each in posted)


@pytest.mark.parametrize("name", ["har", "burp"])
def test_responses_come_with_headers_that_fit_them(folder, name):
    records = read_capture(export(folder, name).read_bytes()).records
    [response] = [each.response for each in records if "7.html" in each.request.url]
    assert response == (
        200,
        (("Content-Type", "application/octet-stream"), ("Content-Length", "256")),
        BINARY,
    )


def test_openapi_is_valid_and_describes_routes_and_bodies(folder):
    document = json.loads(export(folder, "openapi", *RISKY).read_bytes())
    openapi_spec_validator.validate(document, cls=openapi_spec_validator.OpenAPIV31SpecValidator)
    paths = document["paths"]

    item = paths["/items/{items_id}.html"]["get"]
    assert [(each["in"], each["name"], each["required"], each["example"]) for each in item["parameters"]] == [
        ("path", "items_id", True, 7),
        ("query", "tab", False, 1),
        ("query", "lang", False, "en"),
    ]
    assert item["servers"] == [{"url": SITE}, {"url": "http://api.shop.test"}]
    assert paths["/do"]["get"]["parameters"][0]["schema"]["examples"] == ["view", "list"]
    assert paths["/do"]["get"]["parameters"][0]["schema"]["example"] == "view", "where nuclei looks"

    lines = paths["/api/carts/{carts_id}/lines"]["post"]
    body = lines["requestBody"]["content"]["application/json"]
    jsonschema.validate(body["example"], body["schema"])
    line = body["schema"]["properties"]["lines"]["items"]
    assert (line["required"], line["properties"]["sku"]["type"]) == (["sku"], ["integer", "string"])
    answer = lines["responses"]["201"]["content"]["application/json"]["schema"]
    assert answer["properties"] == {"id": {"type": "integer"}, "owner": {"type": "string"}}
    assert lines["security"] == [{"bearer": []}]
    form = paths["/comments"]["post"]["requestBody"]["content"]["application/x-www-form-urlencoded"]
    assert form["example"] == {"text": "é *", "post": 3}


def test_curl_sends_the_same_bytes_and_runs_none_of_them(tmp_path, serve):
    site = serve()
    records = [each for each in awkward(site.url) if not each.risky]
    for each in records:  # the fixture server refuses control characters in a header
        each.headers = tuple((name, value.replace("\x1b", "\t")) for name, value in each.headers)
    script = export(folder_of(tmp_path / "out", records), "curl")
    assert all(line.isprintable() for line in script.read_text().splitlines())
    subprocess.run(
        ["sh", "-e", script], cwd=tmp_path, capture_output=True, check=True, env={"PATH": "/usr/bin:/bin"}
    )
    for sent, seen in zip(records, site.seen, strict=True):
        assert (seen.method, site.url + seen.target, seen.body) == (sent.method, sent.url, sent.body)
        assert {name: seen.headers[name] for name, _ in sent.headers} == dict(sent.headers)
        assert seen.headers.get("content-type", "") == sent.request.header("content-type")
    assert not (tmp_path / "pwned").exists()


def test_curl_reads_no_file_that_a_header_names():
    assert "@" not in curl_command(Request("GET", SITE, (("@secrets", ""),)))


def test_raw_files_have_plain_names_and_exact_bodies(tmp_path):
    records = [record("POST", f"{SITE}/../../$(x)/{'a' * 400}", body=BINARY)]
    [path] = export(folder_of(tmp_path / "out", records), "raw").iterdir()
    assert path.name == f"00001-POST-x-{'a' * 53}.http"
    assert path.read_bytes().startswith(
        f"POST {records[0].url} HTTP/1.1\r\nHost: shop.test:8443\r\n".encode()
    )
    assert path.read_bytes().endswith(b"\r\n\r\n" + BINARY)


def test_the_word_list_has_each_name_once_and_the_commonest_first(folder):
    names = export(folder, "params").read_text().split()
    assert names == "action id $ref f gift lang lines note post q sku tab tag[] text x".split()  # noqa: SIM905


@pytest.mark.parametrize("name", FORMATS)
def test_every_export_is_private_and_may_be_empty(folder, name):
    path = export(folder, name)
    modes = {each.stat().st_mode & 0o777 for each in (path.iterdir() if path.is_dir() else [path])}
    assert modes == {0o600}
    path = export(folder, name, "--host", "nowhere.test")
    assert not any(
        b"shop.test" in each.read_bytes() for each in (path.iterdir() if path.is_dir() else [path])
    )


def test_a_hash_route_is_listed_but_in_no_request_that_is_sent(tmp_path, serve):
    site = serve()
    folder = folder_of(tmp_path / "out", [record("GET", f"{site.url}/shop/7?a=1#/cart?step=2")])
    assert export(folder, "urls").read_text().endswith("#/cart?step=2\n")
    for name in ("burp", "sqlmap-xml"):
        sent = re.findall(r"<request [^>]*><!\[CDATA\[(.*?)\]", export(folder, name).read_text())
        assert sent and not any(b"cart" in b64decode(each) for each in sent)
    assert [b"cart" in path.read_bytes() for path in export(folder, "raw").iterdir()] == [False]
    assert "cart" not in json.loads(export(folder, "jsonl").read_text())["request"]["raw"]
    subprocess.run(["sh", export(folder, "curl")], check=True, capture_output=True)
    assert [seen.target for seen in site.seen] == ["/shop/7?a=1"]


@pytest.mark.parametrize("name", ["har", "burp", "jsonl"])
def test_hash_routes_are_one_request_which_comes_back_from_an_export(tmp_path, name):
    urls = [f"{SITE}/#/cart", f"{SITE}/#/orders"]
    folder = folder_of(tmp_path / "out", [record("GET", url) for url in urls])
    assert export(folder, "urls").read_text().split() == urls
    run("import", export(folder, name), "-o", tmp_path / "in")
    assert export(tmp_path / "in", "urls").read_text().split() == urls[:1]
