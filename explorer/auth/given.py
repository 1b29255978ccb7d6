"""The credentials that the user gave, checked and read."""

import base64
import hashlib
import re
import warnings
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from msgspec.structs import replace

from dedup.urls import origin
from explorer.errors import UserError
from explorer.inputs import has_scheme, web_url
from explorer.settings import Settings

_NOT_UTF8 = re.compile(r"[\udc80-\udcff]")  # how Python holds such bytes of a command line
_OTP_ADDRESS = re.compile(r"otpauth://totp\b[^?]*\?(.*)", re.IGNORECASE)
_USER_INFO = re.compile(r"^(\s*(?:[a-z]+://)?)([^/?#]*)@", re.IGNORECASE)


def with_credentials(settings: Settings) -> Settings:
    """Checks the login settings. Credentials are taken out of the start URLs, so that none shows them."""
    if (settings.username or settings.totp_secret or settings.login_url) and not settings.signs_in:
        raise UserError("A form login needs --password, or GILLNET_PASSWORD.")
    for name in ("cookie", "header", "basic_auth", "username", "password"):
        if _NOT_UTF8.search("".join(getattr(settings, name))):
            raise UserError(f"--{name.replace('_', '-')} is not UTF-8 text.")
    if settings.totp_secret:
        one_time_code(settings.totp_secret)
    urls = tuple(_USER_INFO.sub(r"\1", url) for url in settings.urls)
    in_urls = {unquote(found[2]) for url in settings.urls if (found := _USER_INFO.match(url))}
    if in_urls and (len(in_urls) > 1 or len({origin(web_url(url)) for url in urls}) > 1):
        raise UserError("Credentials in a start URL would go to every site. Crawl that site by itself.")
    if settings.basic_auth and ":" not in settings.basic_auth:
        raise UserError("--basic-auth takes USER:PASSWORD.")
    if in_urls:
        site = origin(web_url(urls[0]))
        settings = replace(settings, urls=urls, url_credentials=in_urls.pop(), url_credentials_site=site)
    elif settings.url_authorization in settings.header:
        pair = base64.b64decode(settings.url_authorization.split()[-1]).decode()
        settings = replace(settings, url_credentials=pair, url_credentials_site=origin(web_url(urls[0])))
    if not settings.http_login:
        return settings
    others = (line for line in settings.header if not line.strip().lower().startswith("authorization:"))
    return replace(settings, header=tuple(others), url_authorization="")


def login_url(settings: Settings, start: str) -> str:
    given = settings.login_url.strip()
    if given.startswith(("/", "#")) or not given:
        return urljoin(start, given)
    return web_url(given if has_scheme(given) else f"{urlsplit(start).scheme}://{given}")


def one_time_code(secret: str, at: float | None = None) -> str:
    """`secret` is base 32, as sites show it in groups, or the otpauth:// address in their QR code."""
    import pyotp

    # The label and the issuer are only for show, and apps mind neither them nor the case of the rest.
    address = _OTP_ADDRESS.fullmatch(re.sub(r"\s", "", secret).replace("&amp;", "&"))
    given = {name.lower(): value for name, value in parse_qsl(address[1])} if address else {"secret": secret}
    with suppress(ValueError), warnings.catch_warnings(action="ignore"):  # of a short key, the site's choice
        key = re.sub(r"[\s=-]", "", given.get("secret", ""))
        algorithm = given.get("algorithm", "sha1").lower().replace("-", "").removeprefix("hmac")
        digits, period = int(given.get("digits", 6)), int(given.get("period", 30))
        if key and algorithm in ("sha1", "sha256", "sha512") and digits > 0 and period > 0:
            maker = pyotp.TOTP(key, digits=digits, digest=getattr(hashlib, algorithm), interval=period)
            return maker.now() if at is None else maker.at(int(at))
    raise UserError("--totp-secret takes the base 32 key, or an otpauth://totp/ address.")
