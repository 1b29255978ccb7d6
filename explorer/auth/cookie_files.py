"""Reads the files in which browsers and other tools save their cookies."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from dedup.urls import ascii_host
from explorer.errors import UserError
from explorer.http.cookie import SAME_SITE, Cookie, acceptable
from explorer.inputs import read_text

_HTTP_ONLY = "#HttpOnly_"
_FLAGS = {"TRUE": True, "FALSE": False}
_LATEST_SECONDS = 253_402_300_799  # the year 9999; Firefox counts in milliseconds


class _SavedCookie(msgspec.Struct, rename="camel"):
    """Looser than Playwright's own, since people convert other tools' exports to it."""

    name: str
    value: str
    domain: str
    path: str = "/"
    expires: float | None = None
    secure: bool = False
    http_only: bool = False
    same_site: str | None = None
    partition_key: str | None = None
    cross_site_ancestor: bool = msgspec.field(default=False, name="_crHasCrossSiteAncestor")

    def cookie(self) -> Cookie:
        expires = self.expires if self.expires and self.expires > 0 else -1
        domain = self.domain.strip().lower()
        host = re.sub(r"^([^:]*):\d+$", r"\1", domain.lstrip("."))  # wget adds the port
        with suppress(UnicodeError):  # it is then for no host, and is named as such
            host = ascii_host(host)
        cookie = Cookie(
            self.name.strip(),
            self.value.strip(),
            "." * domain.startswith(".") + host,
            self.path,
            expires / 1000 if expires > _LATEST_SECONDS else expires,
            self.secure,
            self.http_only,
            SAME_SITE.get((self.same_site or "").lower().replace("no_restriction", "none")),
            self.partition_key or None,
            self.cross_site_ancestor if self.partition_key else None,
        )
        return acceptable(cookie)


class _Item(msgspec.Struct):
    name: str
    value: str


class _SavedOrigin(msgspec.Struct, rename="camel", omit_defaults=True):
    origin: str
    local_storage: list[_Item]
    indexed_db: list[Any] = msgspec.field(default_factory=list, name="indexedDB")


class _StorageState(msgspec.Struct):
    cookies: list[_SavedCookie]
    origins: list[_SavedOrigin] = []


def read_storage_state(path: str) -> tuple[list[Cookie], list[dict[str, Any]]]:
    """Its cookies, and what each origin keeps in storage."""
    try:
        state = msgspec.json.decode(read_text(path), type=_StorageState, strict=False)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is not a Playwright storage state: {error}.") from None
    if not (state.cookies or state.origins):
        raise UserError(f"{path} holds no cookies and no storage.")
    return [saved.cookie() for saved in state.cookies], msgspec.to_builtins(state.origins)


def read_cookie_file(path: str) -> Iterator[Cookie]:
    """Netscape's format. The standard library's reader insists on a title line that many exporters omit."""
    try:
        text = read_text(path)
    except UserError as error:  # what is no file may be a bare secret, so it is not repeated
        reason = str(error).replace(f"{path}:", "it as a file:", 1)
        raise UserError(f"--cookie takes NAME=VALUE pairs, or a cookies.txt file. {reason}") from None
    lines = {
        number: line
        for number, line in enumerate(map(str.strip, text.split("\n")), 1)
        if line and (line.startswith(_HTTP_ONLY) or not line.startswith("#"))
    }
    if not lines:
        raise UserError(f"{path} holds no cookies.")
    for number, line in lines.items():
        if not (saved := _read_line(line)):
            raise UserError(
                f"{path} is not a cookies.txt file: line {number} needs seven columns between tabs,"
                " with TRUE or FALSE as the second and fourth, and the expiry in seconds as the fifth."
            )
        yield saved.cookie()


def _read_line(line: str) -> _SavedCookie | None:
    # A name may be empty or hold a space, so spaces part the columns only where a paste lost the tabs.
    columns = [column.strip() for column in line.split("\t" if line.count("\t") > 4 else None, 6)]
    if len(columns) < 6:
        return None
    domain, shared, path, secure, expires, name, *value = columns
    if not ({shared.upper(), secure.upper()} <= set(_FLAGS) and re.fullmatch(r"(-?\d+(\.\d*)?)?", expires)):
        return None
    return _SavedCookie(
        name,
        "".join(value),
        "." * _FLAGS[shared.upper()] + domain.removeprefix(_HTTP_ONLY).lstrip("."),
        path,
        float(expires or 0),
        _FLAGS[secure.upper()],
        http_only=domain.startswith(_HTTP_ONLY),
    )
