import asyncio
import json

import pytest

from explorer.auth.given import given_state, with_credentials
from explorer.errors import UserError
from explorer.http.cookies import Cookies
from explorer.settings import Settings

SITE = "https://app.example.test"
LINES = [
    "# Netscape HTTP Cookie File",
    "#HttpOnly_.example.test\tTRUE\t/\tTRUE\t0\tsid\ta=b",
    "app.example.test\tFALSE\t/\tFALSE\t4102444800.5\ttheme\tdark",
    "other.test\tFALSE\t/\tFALSE\t0\tforeign\t1",
    "app.example.test\tFALSE\t/\tFALSE\t1000\texpired\t1",
]


def sent(**given):
    cookies = Cookies()
    cookies.add(given_state(Settings(**given), [SITE]))
    return sorted(asyncio.run(cookies.header_for(f"{SITE}/")).split("; "))


@pytest.mark.parametrize("text", ["sid=a=b; theme=dark", " cookie:  sid=a=b;theme=dark; \r\n"])
def test_cookies_as_typed_or_pasted(text):
    assert sent(cookie=(text,)) == ["sid=a=b", "theme=dark"]


@pytest.mark.parametrize(
    "text", ["\n".join(LINES), "\ufeff" + " \r\n\r\n".join(LINES[1:]).replace("\t", "  ")]
)
def test_cookie_file_as_saved(tmp_path, text):
    (tmp_path / "cookies.txt").write_bytes(text.encode())
    assert sent(cookie=(str(tmp_path / "cookies.txt"),)) == ["sid=a=b", "theme=dark"]


def test_a_space_in_a_cookie_file_stays_in_its_column(tmp_path):
    (tmp_path / "cookies.txt").write_text("app.example.test\tFALSE\t/\tFALSE\t0\tmy id\ta b")
    assert sent(cookie=(str(tmp_path / "cookies.txt"),)) == ["my id=a b"]


def test_storage_state(tmp_path):
    state = {"cookies": [{"name": "sid", "value": "1", "domain": "app.example.test", "sameSite": "Lax"}]}
    (tmp_path / "state.json").write_text(json.dumps(state), "utf-8-sig")
    assert sent(storage_state=str(tmp_path / "state.json")) == ["sid=1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no cookies"), ("a,b,c", "seven columns"), ('[{"name": "a"}]', "seven columns")],
)
def test_a_wrong_file_is_named(tmp_path, text, message):
    (file := tmp_path / "file").write_text(text)
    with pytest.raises(UserError, match=message):
        sent(cookie=(str(file),))
    with pytest.raises(UserError, match="not a Playwright storage state"):
        sent(storage_state=str(file))


def test_a_bare_secret_is_refused_without_being_repeated():
    with pytest.raises(UserError, match="NAME=VALUE") as refusal:
        sent(cookie=("0123abcd",))
    assert "0123abcd" not in str(refusal.value)


@pytest.mark.parametrize(
    "given", [{"urls": ("ann:p@ss@app.test/a@b",)}, {"urls": ("app.test/a@b",), "basic_auth": "ann:p@ss"}]
)
def test_basic_credentials_become_a_header(given):
    settings = with_credentials(Settings(**given))
    assert (settings.urls, settings.header) == (("app.test/a@b",), ("Authorization: Basic YW5uOnBAc3M=",))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"urls": ("http://a:b@one.test", "http://two.test")}, "every site"),
        ({"basic_auth": "ann"}, "USER:PASSWORD"),
        ({"username": "ann"}, "needs --password"),
        ({"password": "x", "totp_secret": "123456!"}, "base 32"),
    ],
)
def test_settings_that_cannot_work_are_refused(given, message):
    with pytest.raises(UserError, match=message):
        with_credentials(Settings(**given))
