import json

from addon.guard import held_answer
from dedup import Request


def answer(body=b"", *headers, navigation=False):
    return held_answer(Request("POST", "http://a.test/x", headers, body), navigation)


def test_a_navigation_leaves_the_tab_where_it_is():
    status, _, body = answer(navigation=True)
    assert (status, body) == (204, b"")


def test_json_gets_its_record_back():
    status, headers, body = answer(b'{"name": "a"}')
    assert (status, headers["Content-Type"]) == (200, "application/json")
    assert json.loads(body).items() >= {"name": "a", "success": True}.items()
    assert json.loads(answer(b"\xff{")[2])["ok"]


def test_rpc_calls_get_their_own_envelope():
    calls = [{"jsonrpc": "2.0", "id": "x", "method": "a"}, {"query": "mutation { gone: deleteItem { id } }"}]
    assert json.loads(answer(json.dumps(calls).encode())[2]) == [
        {"jsonrpc": "2.0", "id": "x", "result": True},
        {"data": {}},
    ]


def test_another_origin_may_read_the_answer():
    headers = answer(b"", ("Origin", "http://b.test"))[1]
    assert headers["Access-Control-Allow-Origin"] == "http://b.test"
    assert headers["Access-Control-Allow-Credentials"] == "true"


def test_the_type_is_one_that_the_page_accepts():
    assert answer(b"", ("Accept", "text/html"))[1]["Content-Type"] == "text/html"
    assert answer(b"", ("Sec-Fetch-Dest", "script"))[1]["Content-Type"] == "text/javascript"
