"""The credentials that the user gave, checked and read."""

import base64
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
from msgspec.structs import replace

from dedup.urls import origin
from explorer.errors import UserError
from explorer.http.cookies import Stored
from explorer.inputs import entries, read_text, web_url
from explorer.settings import Settings

_USER_INFO = re.compile(r"^(\s*(?:[a-z]+://)?)([^/?#]*)@", re.IGNORECASE)
_HTTP_ONLY = "#HttpOnly_"


class _Cookie(msgspec.Struct, rename="camel"):
    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float = -1
    secure: bool = False
    http_only: bool = False


class _StorageState(msgspec.Struct):
    cookies: list[_Cookie]
    origins: list[dict[str, Any]] = []


def with_credentials(settings: Settings) -> Settings:
    """Checks the login settings. Basic credentials become a header, so that no URL shows them."""
    if (settings.username or settings.totp_secret or settings.login_url) and not settings.signs_in:
        raise UserError("A form login needs --password, or GILLNET_PASSWORD.")
    if settings.totp_secret:
        one_time_code(settings.totp_secret)
    urls = tuple(_USER_INFO.sub(r"\1", url) for url in settings.urls)
    in_urls = {unquote(found[2]) for url in settings.urls if (found := _USER_INFO.match(url))}
    if in_urls and (len(in_urls) > 1 or len({origin(web_url(url)) for url in urls}) > 1):
        raise UserError("Credentials in a start URL would go to every site. Crawl that site by itself.")
    if settings.basic_auth and ":" not in settings.basic_auth:
        raise UserError("--basic-auth takes USER:PASSWORD.")
    if not (pair := settings.basic_auth or next(iter(in_urls), "")):
        return settings
    token = base64.b64encode((pair if ":" in pair else f"{pair}:").encode()).decode()
    others = (line for line in settings.header if not line.strip().lower().startswith("authorization:"))
    header = f"Authorization: Basic {token}"
    from_url = "" if settings.basic_auth else header
    return replace(settings, urls=urls, basic_auth="", header=(*others, header), url_authorization=from_url)


def one_time_code(secret: str, at: float | None = None) -> str:
    """`secret` is base 32, as sites show it in groups, or the otpauth:// address in their QR code."""
    import pyotp

    try:
        secret = secret.strip()
        with warnings.catch_warnings(action="ignore"):  # of a short key, which the site has chosen
            maker = pyotp.parse_uri(secret) if "://" in secret else pyotp.TOTP(re.sub(r"[\s-]", "", secret))
            if isinstance(maker, pyotp.TOTP):
                return maker.now() if at is None else maker.at(int(at))
    except ValueError:
        pass
    raise UserError("--totp-secret takes the base 32 key, or an otpauth://totp/ address.")


def given_state(settings: Settings, origins: Sequence[str]) -> Stored:
    """A storage state. Cookies go into the jar and not into a header, so that the server can rotate them."""
    state = _read_storage_state(settings.storage_state) if settings.storage_state else {"cookies": []}
    for text in settings.cookie_texts:
        if "=" not in text:
            state["cookies"] += _read_cookie_file(text.strip())
    state["cookies"] += typed_cookies(settings, origins)
    return state


def typed_cookies(settings: Settings, origins: Sequence[str]) -> list[Stored]:
    """Those given as NAME=VALUE name no host, so each of these sites gets them."""
    hosts = dict.fromkeys(urlsplit(site).hostname for site in origins)
    pairs = settings.cookie_pairs
    return [{"name": name, "value": value, "domain": host} for name, value in pairs for host in hosts]


def _read_storage_state(path: str) -> Stored:
    try:
        state: Stored = msgspec.to_builtins(msgspec.json.decode(read_text(path), type=_StorageState))
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is not a Playwright storage state: {error}.") from None
    return state


def _read_cookie_file(path: str) -> Iterator[Stored]:
    """Netscape's format. The standard library's reader insists on a title line that many exporters omit."""
    try:
        text = read_text(path)
    except UserError as error:  # what is no file may be a bare secret, so it is not repeated
        reason = str(error).replace(f"{path}:", "it as a file:", 1)
        raise UserError(f"--cookie takes NAME=VALUE pairs, or a cookies.txt file. {reason}") from None
    lines = entries(text.replace(_HTTP_ONLY, ""))
    if not lines:
        raise UserError(f"{path} holds no cookies.")
    for number, line in enumerate(lines, 1):
        # A name may be empty or hold a space, so spaces part the columns only where a paste lost the tabs.
        columns = [column.strip() for column in line.split("\t" if line.count("\t") > 4 else None, 6)]
        if len(columns) < 6 or not re.fullmatch(r"-?\d+(\.\d*)?", columns[4]):
            raise UserError(
                f"{path} is not a cookies.txt file: entry {number} needs seven columns between tabs,"
                " with the expiry in seconds as the fifth."
            )
        domain, shared, folder, secure, expires, name, *value = columns
        yield {
            "name": name,
            "value": "".join(value),
            "domain": ("." if shared.upper() == "TRUE" else "") + domain.lstrip(".").lower(),
            "path": folder,
            "secure": secure.upper() == "TRUE",
            "expires": int(expires.partition(".")[0] or 0),
        }
