import gzip
import json

import graphql
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from addon.hints import find
from addon.hints.response import MAX_BODY
from tests.addon.hints.reading import SITE, lines, read

SITEMAP = f'<urlset xmlns="urn:x"><url><loc> {SITE}/a?b=1&amp;c=2 </loc></url></urlset>'


def test_headers():
    headers = (
        ("Link", '</next>; rel="next", <//cdn.test>; rel=preconnect'),
        ("Refresh", "5; url=/later"),
        ("Content-Location", "/here"),
        ("SourceMap", "/a.map"),
        ("Reporting-Endpoints", 'main="/reports"'),
    )
    assert lines(find(SITE, 200, headers, b"")) == {"/next", "/later", "/here", "/a.map", "/reports"}


@pytest.mark.parametrize(
    ("path", "content_type", "body", "expected"),
    [
        (
            "/robots.txt",
            "text/plain",
            "\ufeffDISALLOW : /a/*.x # no\r\nAllow: /\r\nSitemap: /s",
            ["/a/", "/s"],
        ),
        ("/sitemap.xml", "text/xml", "\n" + SITEMAP, ["/a?b=1&c=2"]),
        ("/s.xml.gz", "application/gzip", gzip.compress(SITEMAP.encode(), mtime=0), ["/a?b=1&c=2"]),
        ("/s", "text/xml", "<sitemapindex><sitemap><loc>/s2.xml</loc></sitemap></sitemapindex>", ["/s2.xml"]),
        ("/f", "application/rss+xml", "<rss><item><link><![CDATA[/post]]></link></item></rss>", ["/post"]),
        ("/f", "application/atom+xml", '<feed><entry><link href="/post"/></entry></feed>', ["/post"]),
        ("/c/a.css", "text/css", "a{src:url('../f.woff'),url(data:x/y,z)}", ["/f.woff"]),
        ("/j", "application/json", '{"next": "/p/{id}", "type": "a/b", "on": "1/2/2020"}', ["/p/1"]),
        ("/j", "application/json", '[{"href": "/x/1", "method": "delete"}, "/x/1"]', ["DELETE /x/1"]),
    ],
)
def test_documents(path, content_type, body, expected):
    assert lines(read(body, content_type, path)) == set(expected)


def test_a_source_map_gives_the_application_s_own_code():
    sources = {
        "src/a.ts": "const f = (id: number) => fetch(`/own/${id}`)",
        "node_modules/b.js": "fetch('/lib')",
    }
    body = json.dumps({"mappings": "", "sources": list(sources), "sourcesContent": list(sources.values())})
    assert lines(read(body, "application/octet-stream", "/a.js.map")) == {"/own/1"}


def test_no_entity_is_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("/leak")
    body = (
        f'<!DOCTYPE feed [<!ENTITY a "/inner"><!ENTITY b SYSTEM "{secret.as_uri()}">]>'
        '<feed><link href="&a;"/><link>&a;</link><link>&b;</link><link href="/fine"/></feed>'
    )
    assert lines(read(body, "text/xml")) == {"/fine"}


def test_gzip_is_unpacked_only_up_to_the_limit():
    body = (
        b"<urlset><loc>/early</loc>"
        + (b"<a/>" + b" " * 2**20) * (MAX_BODY >> 20)
        + b"<loc>/late</loc></urlset>"
    )
    assert lines(read(gzip.compress(body, 1), "application/gzip", "/sitemap.xml.gz")) == {"/early"}


NODE = {"properties": {"id": {"readOnly": True}, "size": {"type": "integer", "minimum": 5}}}
NODE["properties"]["parent"] = {"$ref": "#/definitions/Node"}
REFERENCE = {"$ref": "#/definitions/Node"}
OPENAPI = {
    "servers": [{"url": "https://production.test/{v}", "variables": {"v": {"default": "v1"}}}],
    "openapi": "3.0.0",
    "paths": {
        "/nodes/{id}": {
            "parameters": [{"in": "path", "name": "id", "schema": {"type": "integer"}}],
            "get": {"parameters": [{"in": "query", "name": "view", "schema": {"enum": ["full"]}}]},
            "put": {"requestBody": {"content": {"application/json": {"schema": REFERENCE}}}},
        }
    },
}
SWAGGER = {
    "swagger": "2.0",
    "basePath": "/v1",
    "paths": {
        "/broken": {"get": 7},
        "/nodes/{id}": {
            "get": {"parameters": [{"in": "query", "name": "view", "default": "full"}]},
            "put": {"parameters": [{"in": "body", "name": "node", "schema": REFERENCE}]},
        },
    },
}


@pytest.mark.parametrize("description", [OPENAPI, SWAGGER])
@pytest.mark.parametrize(
    ("dump", "content_type"), [(json.dumps, "application/json"), (yaml.dump, "text/plain")]
)
def test_one_request_for_each_operation(description, dump, content_type):
    found = read(dump({**description, "definitions": {"Node": NODE}}), content_type)
    assert lines(found) == {"/v1/nodes/1?view=full", 'PUT /v1/nodes/1 {"size":5}'}


def test_graphql_from_a_mention_to_valid_operations():
    schema = graphql.build_schema(
        """enum Role { ADMIN } input New { email: String!, role: Role!, boss: New, tags: [String!]! }
        type User { id: ID!, friends(first: Int!): [User] } union Any = User
        type Query { user(id: ID!): User, all: [Any!]!, version: String }
        type Mutation { addUser(input: New!): User }"""
    )
    found = read("fetch('/graphql', {method: 'POST'})", "text/javascript")
    (asking,) = [hint for hint in found.hints if hint.source == "graphql"]
    answer = graphql.graphql_sync(schema, json.loads(asking.body)["query"])
    hints = read(json.dumps(answer.formatted), "application/json", "/graphql").hints
    assert [hint.control.label for hint in hints] == ["user", "all", "version", "addUser"]
    for request in (json.loads(hint.body) for hint in hints):
        root = {"all": []}
        assert not graphql.graphql_sync(
            schema, request["query"], root, variable_values=request["variables"]
        ).errors


PIECES = [
    "<a href=",
    "<script>",
    "fetch(",
    "<form>",
    "'",
    "/x",
    "//",
    "[",
    "{",
    "\\ud800",
    "\0",
    "`${",
    "é",
    ">",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode) | st.binary(),
    st.sampled_from(
        ["text/html", "text/javascript", "text/xml", "application/json", "text/html; charset=hex", ""]
    ),
)
def test_any_body_gives_only_absolute_ascii_urls(body, content_type):
    for hint in read(body, content_type).hints:
        assert hint.url.startswith(("http://", "https://"))
        assert hint.url.isascii()


def test_parameters_and_bodies_as_the_description_spells_them():
    description = """
openapi: 3.1.0
paths:
  /find:
    get:
      parameters:
        - {in: query, name: q, examples: {first: {$ref: "#/components/examples/lamp"}}}
        - {in: query, name: op, schema: {enum: [=, on]}}
        - {in: query, name: live, schema: {enum: [on, off]}}
        - {in: query, name: day, example: 2024-02-30}
        - {in: query, name: page, schema: &size {properties: {size: {type: integer, minimum: "1"}}}}
        - {in: query, name: f, style: deepObject, schema: *size}
        - {in: query, name: ids, explode: false, example: [1, 2]}
        - {in: header, name: Api-Version, required: true, example: "2"}
        - {in: header, name: Host, required: true, example: other.test}
  /note:
    post: {requestBody: {content: {application/json: {schema: {type: string}}}}}
  /upload:
    post:
      requestBody:
        content: {multipart/form-data: {schema: {properties: {f: {type: string, format: binary}}}}}
components: {examples: {lamp: {value: lamp}}}
"""
    find, note, upload = read(description, "application/yaml").hints
    assert find.url == f"{SITE}/find?q=lamp&op=%3D&live=on&day=2024-02-30&size=1&f%5Bsize%5D=1&ids=1%2C2"
    assert find.headers == (("Api-Version", "2"),)
    assert note.body == b'"gillnet"'
    assert b'name="f"; filename="gillnet.txt"' in upload.body


def test_a_one_of_input_gets_one_field_and_any_other_gets_all():
    schema = graphql.build_schema(
        """input By @oneOf { id: ID, email: String } input Filter { a: Int, b: Int }
        type Query { user(by: By!, filter: Filter): String }"""
    )
    (hint,) = [
        each for each in read("fetch('/graphql')", "text/javascript").hints if each.source == "graphql"
    ]
    while "__schema" in (request := json.loads(hint.body))["query"]:
        answer = graphql.graphql_sync(schema, request["query"])
        (hint,) = read(json.dumps(answer.formatted), "application/json", "/graphql").hints
    assert request["variables"] == {"by": {"id": "1"}, "filter": {"a": 1, "b": 1}}


def test_a_description_in_invalid_json_is_reported_and_other_invalid_json_is_not():
    assert "invalid JSON" in read('{"openapi": "3.0.0", "paths": {,}}', "application/json").unread
    assert not read('{"items": [,]}', "application/json").unread
