import gzip

import pytest

from dedup import Request
from dedup.multipart import encode_multipart
from explorer.report.redaction import Redactor

URL = "https://shop.test/"
TOKEN = "f3a91c07be52d846e1b9"
MULTIPART = (("Content-Type", "multipart/form-data; boundary=b"),)


def redacted(request, *others, settings=None):
    redactor = Redactor(settings or {}, ())
    for each in (request, *others):
        redactor.learn(each)
    return redactor.request(request)


@pytest.mark.parametrize(
    "text",
    [
        "user=ann&password=@@&next=%2F",
        "user%5Bnew_pwd%5D=@@&name=ann",
        "_wpnonce=@@",
        "/back?to=/a?access_token=@@&x=1",
        "/cart;jsessionid=@@?item=1",
        "/cb#id_token=@@&x=1",
        "/go?next=%2Fa%3Ftoken%3D@@",
        "data=%7B%22apiKey%22%3A%22@@%22%7D",
        "https://@@@shop.test/",
        '{"user":{"name":"ann","newPassword":"@@"},"remember":true}',
        '{"credentials":{"a":["@@"]}}',
        '[{"name":"pin","value":"@@"}]',
        '42["login",{"token":"@@"}]',
        '{"query":"mutation{login(user:\\"ann\\",password:\\"@@\\"){id}}"}',
        '{"cut short":1,"password": "@@", "a',
        '<Login><wsse:Password Type="t">@@</wsse:Password><user>ann</user></Login>',
        '<param name="secret">@@</param>',
        "<member><name>password</name><value><string>@@</string></value></member>",
        '--b\r\nContent-Disposition: form-data; name="pass1"\r\n\r\n@@\r\n--b--\r\n',
        "CONNECT\nlogin:ann\npasscode:@@\n\n\0",
    ],
)
def test_a_value_is_masked_by_its_name_and_the_rest_stays(text):
    request = Request("POST", URL, (), text.replace("@@", "swordfish", 1).encode())
    assert redacted(request).body.decode() == text.replace("@@", "REDACTED", 1)


@pytest.mark.parametrize(
    "url",
    [
        "/authors/7?author=ann&passenger=2&key=title&code=de&keyword=net&shipping=post",
        "/orders/3f2b8c1e-9d4a-4e7b-8a55-0c6d1e2f3a4b?q=a%20b+c&sum=YWJj==",
        "/session/new?password=",
    ],
)
def test_ordinary_urls_stay(url):
    assert redacted(Request("GET", url)).url == url


@pytest.mark.parametrize(
    "url", [f"/reset/MQ/{TOKEN}/", f"/cb?code={TOKEN}", f"/x?a=eyJ{TOKEN}.eyJ{TOKEN}.{TOKEN}"]
)
def test_tokens_are_masked_by_shape_and_place(url):
    assert TOKEN not in redacted(Request("GET", url)).url


def test_headers_keep_their_names():
    headers = {
        "cookie": "sid=a=b; theme=dark; bare",
        "Authorization": "Basic YTpi",
        "X-CSRF-Token": "abc",
        "X-Tenant": "given",
        "X-Shop": TOKEN,
        "Referer": URL + "?token=abc",
        "Accept": "text/html;q=0.9",
    }
    request = redacted(Request("GET", URL, tuple(headers.items())), settings={"header": ["x-tenant : given"]})
    assert [value for _, value in request.headers] == [
        "sid=REDACTED; theme=REDACTED; REDACTED",
        *["REDACTED"] * 4,
        URL + "?token=REDACTED",
        "text/html;q=0.9",
    ]


def test_a_token_is_masked_under_any_name_once_it_is_known():
    later = Request("GET", URL, (("Cookie", f"s={TOKEN}"),))
    assert redacted(Request("GET", f"{URL}{TOKEN}/a?x={TOKEN}"), later).url == f"{URL}REDACTED/a?x=REDACTED"


@pytest.mark.parametrize(
    "settings", [{"password": 'p@ss "w'}, {"basic_auth": 'a:p@ss "w'}, {"field": ['pin=p@ss "w']}]
)
def test_a_given_password_is_masked_under_any_name(settings):
    redactor = Redactor(settings, ())
    assert redactor.text("f2=p%40ss+%22w&f3=p%40ss%20%22w") == "f2=REDACTED&f3=REDACTED"
    assert redactor.text('{"f2":"p@ss \\"w"}') == '{"f2":"REDACTED"}'
    assert redactor.text("type 'p@ss \"w'") == "type 'REDACTED'"


def test_a_password_that_is_a_word_leaves_routes_alone():
    assert Redactor({"password": "admin"}, ()).text("/admin/?admin=1&f=admin") == "/admin/?admin=1&f=REDACTED"


def test_a_body_that_cannot_be_read_is_left_out_but_an_upload_is_kept():
    assert redacted(Request("POST", URL, (), gzip.compress(b"password=x"))).body == b"REDACTED"
    upload = b'--b\r\nContent-Disposition: form-data; name="a"; filename="a"\r\n\r\n\x89PNG\0=%ff\r\n--b--'
    assert redacted(Request("POST", URL, MULTIPART, upload)).body == upload


@pytest.mark.parametrize(
    "piece", ["a", "a=", "a=%25", "[", '{"a":', "<a ", '; name="a"', "a:'", "://", "\n", " "]
)
def test_hostile_text_ends(piece):
    assert "swordfish" not in Redactor({}, ()).text(piece * (60_000 // len(piece)) + "'>&password=swordfish")


@pytest.mark.parametrize("note", [b"<token>", b'password: "', b"secret='", b"<password>x", b""])
def test_masking_one_part_of_an_upload_leaves_the_others_whole(note):
    def body(token):
        parts = [("note", note), ("csrf", token), ("pin", b""), ("title", b"Nets"), ("last", b"\xff\0")]
        return encode_multipart([(name, value, None, "") for name, value in parts])

    content_type, sent = body(b"sword\r\n--fish")
    masked = redacted(Request("POST", URL, (("Content-Type", content_type),), sent)).body
    assert masked[masked.index(b'name="csrf"') :] == sent[sent.index(b'name="csrf"') :].replace(
        b"sword\r\n--fish", b"REDACTED"
    )
