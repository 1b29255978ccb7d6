import json

import pytest
import yaml

from explorer.errors import UserError
from tests.addon.exports.samples import run
from tests.crawling import Log, crawl

PRODUCTION = "https://api.prod.test"
OPENAPI = f"""
openapi: 3.0.3
servers: [{{url: "{PRODUCTION}/v1"}}]
paths:
  /pets: {{$ref: paths/pets.yaml}}
  /pets/{{id}}:
    delete: {{}}
    get: 7
"""
PETS = """
get: {parameters: [{$ref: "#/x-limit"}]}
post: {requestBody: {content: {application/json: {schema: {$ref: "../pet.json#/Pet"}}}}}
x-limit: {in: query, name: limit, schema: {default: 20}}
"""
SWAGGER = {"swagger": "2.0", "host": "api.prod.test", "basePath": "/v2", "paths": {"/toys": {"get": {}}}}


@pytest.fixture
def load(tmp_path):
    """Writes the files, and imports those that are named among the arguments."""

    def load(files, *arguments):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(
                content if isinstance(content, str) else json.dumps(content, indent=1)
            )
        arguments = [tmp_path / each if each in files else each for each in arguments]
        said = run("import", *arguments, "-o", tmp_path / "out").output
        return Log(tmp_path / "out", said)

    return load


def pairs(**values):
    return [{"key": key, "value": value} for key, value in values.items()]


def item(method, url, **more):
    return {"name": "A request", "request": {"method": method, "url": url, **more}}


def collection(*items, **more):
    return {"info": {"name": "Shop"}, "item": list(items), **more}


def requests(log):
    return {each["request"]["endpoint"]: each["request"] for each in log.entries + log.risky_entries}


def test_a_crawl_sends_the_reads_of_descriptions_and_only_the_writes_that_are_allowed(load, serve):
    site = serve({"/v1/pets": "[]", "/v2/toys": "[]", "/orders": "[]"})
    session = {"url": f"{site.url}/me", "headers": {"Cookie": "sid=7"}}
    files = {
        "api.yaml": OPENAPI,
        "paths/pets.yaml": PETS,
        "pet.json": {"Pet": {"properties": {"kind": {"enum": ["cat"]}}}},
        "swagger.json": SWAGGER,
        "postman.json": collection(item("GET", "{{base}}/orders"), item("POST", "{{base}}/orders")),
        "session.jsonl": json.dumps(session),
    }
    named = ("session.jsonl", "api.yaml", "swagger.json", "postman.json")
    log = load(files, *named, "--server", site.url)
    writes = {"POST /v1/pets", "DELETE /v1/pets/1", "POST /orders"}
    assert (set(log.risky), site.seen) == (writes, [])
    assert "GET /pets/{id} is not a valid operation" in log.summary

    log = crawl(site.url, log.folder, "--resume", "--mode", "static")
    assert {each.method for each in site.seen} == {"GET"}
    assert site.got("/v1/pets")[0].headers["Cookie"] == "sid=7"
    for path in ("/v1/pets", "/v2/toys", "/orders"):
        assert [each["response"]["status_code"] for each in log.find("GET", path)] == [200]
    assert "GET /v1/pets?limit=20" in log.kept
    assert set(log.risky) == writes
    assert {each["outcome"] for each in log.risky_entries} == {"held"}
    assert log.find("POST", "/v1/pets")[0]["request"]["body"] == '{"kind":"cat"}'


def test_allow_sends_one_write(load, serve):
    site = serve({"/a": "ok", "/b": "ok"})
    log = load({"c.json": collection(item("POST", f"{site.url}/a"), item("POST", f"{site.url}/b"))}, "c.json")
    log = crawl(site.url, log.folder, "--resume", "--mode", "static", "--allow", "/a$")
    assert site.got("/a") and not site.got("/b")
    assert "POST /a" in log.kept and log.risky == ["POST /b"]


@pytest.mark.parametrize(
    ("flags", "url"),
    [
        ((), f"{PRODUCTION}/v2/toys"),
        (("--server", "http://staging.test:81/"), "http://staging.test:81/v2/toys"),
        (("--server", "http://staging.test/api"), "http://staging.test/api/toys"),
    ],
)
def test_the_server_can_be_named(load, flags, url):
    assert list(requests(load({"s.yml": "\ufeff" + yaml.dump(SWAGGER)}, "s.yml", *flags))) == [url]


def test_only_files_in_the_description_s_folder_are_read(load, tmp_path):
    names = [
        "../secret.json",
        str(tmp_path / "secret.json"),
        "link.json",
        ".env.json",
        "http://127.0.0.1:9/a.json",
    ]
    parameters = [{"in": "query", "name": f"p{n}", "schema": {"$ref": name}} for n, name in enumerate(names)]
    (tmp_path / "api").mkdir()
    (tmp_path / "api/link.json").symlink_to(tmp_path / "secret.json")
    secret = {"example": "hunter2"}
    description = SWAGGER | {"paths": {"/toys": {"get": {"parameters": parameters}}}}
    log = load({"secret.json": secret, "api/.env.json": secret, "api/s.json": description}, "api/s.json")
    assert log.kept == ["GET /v2/toys?p0=1&p1=1&p2=1&p3=1&p4=1"]
    assert log.summary.count("was not read") == len(names)


def test_a_collection_s_variables_folders_and_bodies(load):
    url = {
        "host": ["{{base}}"],
        "path": ["users", ":id"],
        "query": [*pairs(tab="{{tab}}"), {"key": "off", "value": "1", "disabled": True}],
        "variable": pairs(id="42"),
    }
    raw = {"mode": "raw", "raw": '{"n": {{n}}} // why', "options": {"raw": {"language": "json"}}}
    upload = [*pairs(a="1"), {"key": "f", "type": "file", "src": "/etc/hostname"}]
    query = {"query": "query Me { me { id } }", "variables": '{"n": {{n}}}'}
    bodies = {"urlencoded": pairs(a="x y"), "formdata": upload, "graphql": query, "file": {"src": "a.bin"}}
    folder = {
        "auth": {"type": "basic", "basic": {"username": "ann", "password": "pw"}},  # as format 2.0 has it
        "item": [item("POST", "{{base}}/raw", body=raw), {"request": "{{base}}/plain"}],
    }
    document = collection(
        item("GET", url, header=pairs(Accept="text/csv", Cookie="sid={{sid}}")),
        {"item": [folder]},
        *(
            item("POST", f"{{{{base}}}}/{mode}", body={"mode": mode, mode: body})
            for mode, body in bodies.items()
        ),
        item("GET", "https://login.other.test/keys"),
        item("GET", "{{billing}}/invoices"),
        auth={"type": "bearer", "bearer": pairs(token="{{token}}")},
        variable=pairs(base="https://{{host}}/v1", host="old.test", n=3, token=""),
    )
    files = {"c.json": document, "env.json": {"values": pairs(host="shop.test", token="t0k", tab="a")}}
    log = load(files, "c.json", "env.json", "--var", "tab=b")
    found = {url.removeprefix("https://shop.test/v1/"): each for url, each in requests(log).items()}
    assert found.keys() == {"users/42?tab=b", "raw", "plain", *bodies}
    assert found["users/42?tab=b"]["headers"] == {"Accept": "text/csv", "Authorization": "Bearer t0k"}
    assert found["raw"]["headers"] == {"Content-Type": "application/json", "Authorization": "Basic YW5uOnB3"}
    assert json.loads(found["raw"]["body"]) == json.loads(found["graphql"]["body"])["variables"] == {"n": 3}
    assert (found["urlencoded"]["body"], found["file"]["body"]) == ("a=x+y", "gillnet")
    assert 'name="f"; filename="gillnet.txt"' in found["formdata"]["body"]
    assert "no value for billing, sid" in log.summary and "login.other.test (1)" in log.summary


def test_a_collection_s_credentials_do_not_move_to_another_server(load):
    document = collection(
        item("GET", f"{PRODUCTION}/v1/me", header=pairs(Cookie="sid=1")),
        auth={"type": "apikey", "apikey": [*pairs(key="k", value="secret"), {"key": "in", "value": "query"}]},
    )
    log = load({"c.json": document}, "c.json", "--server", "https://staging.test/v1")
    assert {url: each["headers"] for url, each in requests(log).items()} == {"https://staging.test/v1/me": {}}
    assert "credentials are for https://api.prod.test" in log.summary


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"openapi": "3.0.0", "paths": {"/a": {"get": {}}}}, "names no server"),
        (collection(item("GET", "https://{{host}}/a")), "names no server"),
        ("openapi: 3.0.0\npaths:\n  /a: [\n", "not valid YAML: .*line 4"),
        ('{\n"openapi": "3.0.0",\n}', "not valid JSON: .*line 3"),
        ("openapi: 3.0.0\npaths: " + "[" * 5000, "not valid YAML"),
        ({"openapi": "3.1.0", "webhooks": {}}, "no `paths`"),
        ({"openapi": "3.1.0", "paths": None}, "holds no request"),
        ({"id": "1", "order": [], "requests": []}, "format 1"),
        ({"values": pairs(a="1")}, "need an OpenAPI"),
    ],
    ids=range(9),
)
def test_a_useless_description_names_its_fault(load, tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        load({"d": content}, "d")
    assert not (tmp_path / "out").exists()


def test_an_operation_whose_name_cannot_be_stored_costs_only_itself(load):
    paths = SWAGGER["paths"] | {"/pets": {"get": {"operationId": "li\ud800st"}}}
    assert list(requests(load({"api.json": SWAGGER | {"paths": paths}}, "api.json"))) == [
        f"{PRODUCTION}/v2/toys"
    ]
