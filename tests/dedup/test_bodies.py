import json
from urllib.parse import urlencode

import pytest

from dedup import WEBSOCKET, Request, operations, parameters
from tests.dedup.helpers import JSON, SITE, as_json, form, kinds


def xml(text):
    return Request("POST", SITE, (("Content-Type", "text/xml"),), text.encode())


def soap(call):
    return xml(f'<s:Envelope xmlns:s="urn:s"><s:Body>{call}</s:Body></s:Envelope>')


def message(text):
    return Request(WEBSOCKET, "ws://shop.test/ws", body=text.encode())


def graphql(query, **more):
    return as_json({"query": query, **more})


def persisted(digest):
    return as_json({"extensions": {"persistedQuery": {"version": 1, "sha256Hash": digest * 64}}})


def multipart(**parts):
    body = "".join(
        f'--B\r\nContent-Disposition: form-data; name="{n}"\r\n\r\n{v}\r\n' for n, v in parts.items()
    )
    return Request(
        "POST", SITE, (("Content-Type", "multipart/form-data; boundary=B"),), f"{body}--B--".encode()
    )


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (form("a=b+c&d=%C3%A9", "/?q=1"), [("query", "q", "1"), ("form", "a", "b c"), ("form", "d", "é")]),
        (multipart(a="x\r\n\r\ny"), [("multipart", "a", "x\r\n\r\ny")]),
        (as_json({"a": [{"b": 1}], "c": True}), [("json", "a[].b", "1"), ("json", "c", "true")]),
        (form('{"a":"b"}'), [("json", "a", "b")]),
        (xml('<a id="1"><b>x</b></a>'), [("xml", "a.@id", "1"), ("xml", "a.b", "x")]),
    ],
)
def test_parameters(request_, expected):
    assert parameters(request_) == expected


@pytest.mark.parametrize(
    "body",
    [
        b"[" * 100_000,
        b'{"a":' + b"1" * 2_000_000 + b"}",
        b'{"a":',
        b'<!DOCTYPE a [<!ENTITY e "boom">]><a b="&e;">&e;</a>',
        b'<?xml version="1.0" encoding="nonsense"?><a/>',
        b"\xff\x00",
    ],
    ids=["deep", "huge", "cut short", "entity", "encoding", "binary"],
)
def test_a_hostile_body_gets_a_coarse_shape(body):
    assert [each.place for each in parameters(Request("POST", SITE, JSON, body))] == ["raw"]


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (
            graphql("mutation M { x: deleteUser(id: 1) { id } }"),
            [("graphql", "mutation", ("M", "deleteUser"))],
        ),
        (graphql("# hi\n{ ...F } fragment F on Q { me ...F }"), [("graphql", "query", ("me",))]),
        (graphql("query A {a} mutation B {b}", operationName="B"), [("graphql", "mutation", ("B", "b"))]),
        (
            as_json([{"query": "{a}"}, {"query": "mutation{b}"}]),
            [("graphql", "query", ("a",)), ("graphql", "mutation", ("b",))],
        ),
        (Request("GET", f"{SITE}/?{urlencode({'query': 'mutation{b}'})}"), [("graphql", "mutation", ("b",))]),
        (Request("POST", SITE, body=b"mutation { b }"), [("graphql", "mutation", ("b",))]),
        (multipart(operations=json.dumps({"query": "mutation{b}"})), [("graphql", "mutation", ("b",))]),
        (
            message('{"type":"subscribe","payload":{"query":"subscription{b}"}}'),
            [("graphql", "subscription", ("b",))],
        ),
        (graphql("mutation { broken"), [("graphql", "", ())]),
        (persisted("a"), [("graphql", "", ())]),
        (as_json({"jsonrpc": "2.0", "method": "user.get"}), [("json-rpc", "", ("user.get",))]),
        (soap("<m:Pay><n>1</n></m:Pay>"), [("soap", "", ("Pay",))]),
        (form("query=red+shoes"), []),
        (graphql('{"match": 1}'), []),
    ],
)
def test_operations(request_, expected):
    assert [each[:3] for each in operations(request_)] == expected


@pytest.mark.parametrize(
    "pair",
    [
        (form("name=alice&colour=red&title=Add"), form("colour=blue&name=bob&title=Delete")),
        (form("qty[12]=1&form-0-x=a"), form("qty[7]=2&qty[8]=1&form-1-x=b")),
        (form("__EVENTTARGET=grid$ctl02$Edit"), form("__EVENTTARGET=grid$ctl03$Edit")),
        (multipart(a="x"), multipart(a="y")),
        (as_json({"items": [{"id": 1}]}), as_json({"items": [{"id": 2}, {"id": 3}]})),
        (as_json({"by": {"17": {"n": 1}}}), as_json({"by": {"4": {"n": 1}, "5": {"n": 2}}})),
        (graphql("{user(id:1){a b}}"), graphql("query { u: user(id: 2) { b a } }")),
        (soap("<Get><id>1</id></Get>"), soap("<Get><id>2</id></Get>")),
        (message('42["chat",{"text":"hi"}]'), message('42["chat",{"text":"yo"}]')),
        (message("hello there"), message("goodbye")),
    ],
)
def test_values_do_not_matter(pair):
    assert kinds(*pair) == 1


@pytest.mark.parametrize(
    "pair",
    [
        (Request("GET", SITE), Request("POST", SITE)),
        (form("a=1", "/do?action=add"), form("a=1", "/do?action=del")),
        (form("a=1"), as_json({"a": 1}, "/do")),
        (form("a=1&save=Go"), form("a=1&preview=Go")),
        (form("a=1&submit=Speichern"), form("a=1&submit=Vorschau")),
        (form("a=1&x=Save+draft"), form("a=1&x=Publish")),
        (form("action=heartbeat"), form("action=query-attachments")),
        (form("_method=put"), form("_method=patch")),
        (form("__EVENTTARGET=ctl00$Main$Link1"), form("__EVENTTARGET=ctl00$Main$Link2")),
        (graphql("{user{name}}"), graphql("{user{orders{id}}}")),
        (graphql("query{a}"), graphql("mutation{a}")),
        (persisted("a"), persisted("b")),
        (as_json({"jsonrpc": "2.0", "method": "a"}), as_json({"jsonrpc": "2.0", "method": "b"})),
        (soap("<Get/>"), soap("<Put/>")),
        (message('{"type":"join"}'), message('{"type":"typing"}')),
        (message('42["chat",1]'), message('42["typing",1]')),
        (message("ping"), message("subscribe prices")),
    ],
)
def test_functions_stay_apart(pair):
    assert kinds(*pair) == 2
