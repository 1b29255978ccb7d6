"""Headers and fields that carry a session or an anti-CSRF value."""

from collections.abc import Iterable

from explorer.http.login_words import says


def auth_headers(headers: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers if says("auth_header", name)}
