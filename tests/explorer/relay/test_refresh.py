import pytest

from dedup import Request
from explorer.relay.refresh import FreshTokens, refreshed, tokens_in

URL = "http://app.test/save"
FORM = (("Content-Type", "application/x-www-form-urlencoded"),)
JSON = (("Content-Type", "application/json"),)
PARTS = (("Content-Type", "multipart/form-data; boundary=b"),)
PART = b'--b\r\nContent-Disposition: form-data; name="_token"\r\n\r\n%s\r\n--b\r\n\r\n\xff\x00\r\n--b--\r\n'
INPUTS = """<form action=/other><input name=_token value=another></form>
<form action=/save><input name=_token value=fresh+/></form>"""


@pytest.mark.parametrize(
    ("page", "cookies", "old", "new"),
    [
        (INPUTS, "", (URL, FORM, b"a=%e4+x&_token=stale1"), (URL, FORM, b"a=%e4+x&_token=fresh%2B%2F")),
        (INPUTS, "", (URL, PARTS, PART % b"stale1"), (URL, PARTS, PART % b"fresh+/")),
        (
            "<script>config = {csrfToken: 'fresh1'}</script>",
            "",
            (URL, JSON, '{"é":  "ü", "csrfToken":"stale1"}'.encode()),
            (URL, JSON, '{"é":  "ü", "csrfToken":"fresh1"}'.encode()),
        ),
        (
            "<meta name=csrf-param content=authenticity_token><meta name=csrf-token content=fresh1>",
            "",
            (URL, (("X-CSRF-Token", "stale1"),)),
            (URL, (("X-CSRF-Token", "fresh1"),)),
        ),
        (
            "",
            "XSRF-TOKEN=fresh%3D",
            (URL, (("X-XSRF-TOKEN", "stale1"),)),
            (URL, (("X-XSRF-TOKEN", "fresh="),)),
        ),
        ('<a href="?a=1&amp;_wpnonce=fresh1">', "", (f"{URL}?_wpnonce=stale1",), (f"{URL}?_wpnonce=fresh1",)),
        (INPUTS, "csrftoken=fresh1", (f"{URL}?page_token=cursor",), (f"{URL}?page_token=cursor",)),
    ],
)
def test_only_the_token_changes(page, cookies, old, new):
    fresh = FreshTokens(URL, "http://app.test/edit", page.encode(), cookies)
    request = Request("POST", *old)
    assert refreshed(request, {token: fresh.value_for(token[1]) for token in tokens_in(request)}) == Request(
        "POST", *new
    )
