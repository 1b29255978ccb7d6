import asyncio
import json

import pytest

from addon.protocol.policy import HttpLogin
from explorer.auth.given import one_time_code, with_credentials
from explorer.auth.given_cookies import GivenCookies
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
    settings = Settings(**given)
    policy = settings.policy((SITE,), "")
    (given_cookies := GivenCookies(settings, policy)).add_to(cookies)
    given_cookies.check_settled(policy)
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
def test_credentials_leave_the_url(given):
    settings = with_credentials(Settings(**given))
    login = settings.http_login
    assert (settings.urls, login.name, login.password) == (("app.test/a@b",), "ann", "p@ss")


def test_an_older_folders_url_credentials_are_still_for_its_site_alone():
    line = "Authorization: Basic YW5uOnBAc3M="
    settings = with_credentials(Settings(urls=(SITE,), header=(line,), url_authorization=line))
    assert (settings.header, settings.http_login) == ((), HttpLogin("ann", "p@ss", SITE))


KEY = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"  # of the examples in RFC 6238


@pytest.mark.parametrize(
    ("secret", "code"),
    [
        ("gezd gnbv-gy3t qojq gezd gnbv gy3t qojq\n", "287082"),
        (f"otpauth://totp/Shop:ann?secret={KEY}&issuer=Shop%20Ltd", "287082"),
        (f"OTPAUTH://TOTP/My #1 shop:ann?Secret={KEY.lower()}%3D&amp;algorithm=sha1&digits=8", "94287082"),
        (f"otpauth://totp?issuer=a&issuer=b&secret={KEY}&period=60&digits=&image=https://a.test/", "755224"),
        (f"otpauth://totp/a?secret={KEY}GEZDGNBVGY3TQOJQGEZA====&algorithm=SHA-256&digits=8", "46119246"),
    ],
)
def test_keys_as_authenticator_apps_take_them(secret, code):
    assert one_time_code(secret, at=59) == code


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("app.example.test\tFALSE\t/\tFALSE\t1000", "expired"),
        ("app.example.test\tFALSE\t/\tFALSE\t1600000000000", "expired"),
        ("example.test\tFALSE\t/shop\tFALSE\t0", "for a host out of scope"),
        ("app.example.test\tFALSE\t/blog\tFALSE\t0", "for a path out of scope"),
    ],
)
def test_a_cookie_that_would_not_be_sent_is_named(tmp_path, caplog, line, why):
    (file := tmp_path / "cookies.txt").write_text(f"{line}\tsid\ts3cret")
    with pytest.raises(UserError, match=rf"None of the given cookies.* sid \(.* is {why}") as refusal:
        sent(cookie=(str(file),), scope=("/shop",))
    assert sent(cookie=(str(file), "a=1"), scope=("/shop",)) == ["a=1"]
    assert f"is {why}, and will not be sent" in caplog.text
    assert "s3cret" not in caplog.text + str(refusal.value)


def test_a_malformed_cookie_is_named():
    with pytest.raises(UserError, match=r"sid .* is malformed"):
        sent(cookie=("sid=a\x01b",))


@pytest.mark.parametrize(
    "more", [{"scope": ("*.other.test",)}, {"scope": ("api.other.test:8443/v1",)}, {"password": "x"}]
)
def test_cookies_for_an_added_host_or_an_identity_provider_stop_no_run(tmp_path, more):
    (file := tmp_path / "cookies.txt").write_text("api.other.test\tFALSE\t/\tFALSE\t\tsid\t1")
    assert sent(cookie=(str(file),), **more) == [""]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"urls": ("http://a:b@one.test", "http://two.test")}, "every site"),
        ({"basic_auth": "ann"}, "USER:PASSWORD"),
        ({"cookie": ("a=caf\udce9",)}, "not UTF-8"),
        ({"username": "ann"}, "needs --password"),
        ({"password": "x", "totp_secret": "123456!"}, "base 32"),
    ],
)
def test_settings_that_cannot_work_are_refused(given, message):
    with pytest.raises(UserError, match=message):
        with_credentials(Settings(**given))
