import pytest

from dedup import Request, canonical_url, exact_key, url_shape
from dedup.references import resolve
from dedup.urls import after_origin, host_of, origin, path_of


@pytest.mark.parametrize(
    ("url", "canonical"),
    [
        ("HTTP://Shop.TEST:80", "http://shop.test/"),
        ("https://shop.test:443/a/./b/../c#top", "https://shop.test/a/c"),
        ("https://shop.test:80/A", "https://shop.test:80/A"),
        ("http://h/%7eb/%2f/é b", "http://h/~b/%2F/%C3%A9%20b"),
        ("http://h/?b=2&a=1&a=0&&", "http://h/?a=1&a=0&b=2"),
        ("http://h/?utm_source=x&fbclid=y&_=1700000000123&id=1", "http://h/?id=1"),
        ("http://h/?t=1700000000&v=0.1234567&1700000000", "http://h/"),
        ("http://h/?t=17&sid=4", "http://h/?sid=4&t=17"),
        ("http://h/a;jsessionid=A1B2?PHPSESSID=x&sid=0123456789abcdef", "http://h/a"),
        ("http://h/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "http://h/a.aspx"),
        ("http://h/#/users/1", "http://h/#/users/1"),
        ("http://h/#!users", "http://h/#!users"),
        ("http://h/%zz%?a=%", "http://h/%zz%?a=%"),
    ],
)
def test_canonical_url(url, canonical):
    assert canonical_url(url) == canonical


@pytest.mark.parametrize(
    ("path", "shape"),
    [
        ("/post/123.html", "/post/{int}.html"),
        ("/a/1/b/2/", "/a/{int}/b/{int2}/"),
        ("/red-shoe-9921", "/{slug}-{int}"),
        ("/2027/01/title", "/{int}/{int2}/{slug}"),
        ("/2027/01/feed", "/{int}/{int2}/feed"),
        ("/v2/oauth2/s3", "/v2/oauth2/s3"),
        ("/x/550e8400-e29b-41d4-a716-446655440000/2027-01-02", "/x/{id}/{date}"),
        ("/x/a%40b.org", "/x/{email}"),
        ("/getUserAccountDetails", "/getUserAccountDetails"),
        ("/cars;year=2020;color=red/7", "/cars;color=red;year={int}/{int2}"),
        ("/?index_1_test_233", "/?index_{int}_test_{int}={value}"),
        ("/a?id=5&action=add&a[0][b]=1", "/a?a[][b]={value}&action=add&id={value}"),
        ("/#/users/7?tab=posts", "/?tab=posts#/users/{int}"),
        ("/%7Bint%7D/%1b", "/%7Bint%7D/%1B"),
    ],
)
def test_url_shape(path, shape):
    assert url_shape("http://h" + path) == "http://h" + shape


def upload(boundary, value):
    body = f'--{boundary}\r\nContent-Disposition: form-data; name="a"\r\n\r\n{value}\r\n--{boundary}--\r\n'
    return Request(
        "POST", "http://h/", (("content-type", f"multipart/form-data; boundary={boundary}"),), body.encode()
    )


def test_exact_key_ignores_only_the_boundary():
    assert exact_key(upload("one", 1)) == exact_key(upload("two", 1)) != exact_key(upload("one", 2))


def test_exact_key_counts_the_method_and_its_override():
    override = (("X-HTTP-Method-Override", "DELETE"),)
    requests = [
        Request("GET", "http://h/"),
        Request("POST", "http://h/"),
        Request("POST", "http://h/", override),
    ]
    assert len(set(map(exact_key, requests))) == 3


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("HTTPS://Shop.test:443/Cart?a=/b#c", ("https://shop.test", "shop.test", "/Cart", "/Cart?a=/b#c")),
        ("ws://[::1]:81?a=/b", ("ws://[::1]:81", "::1", "", "?a=/b")),
        ("mailto:a@shop.test", ("mailto:a@shop.test", "", "", "")),
    ],
)
def test_the_parts_of_a_url(url, parts):
    assert (origin(url), host_of(url), path_of(url), after_origin(url)) == parts


@pytest.mark.parametrize(
    ("typed", "host"),
    [
        ("faß.test", "xn--fa-hia.test"),
        ("βόλος.test", "xn--nxasmm1c.test"),
        ("BÜCHER。test", "xn--bcher-kva.test"),
        ("a_b.☃.test", "a_b.xn--n3h.test"),
    ],
)
def test_a_host_is_the_one_that_a_browser_asks(typed, host):
    assert host_of(f"http://{typed}/") == host
    assert resolve("http://shop.test/", f"//{typed}/a") == f"http://{host}/a"
