"""Reads WWW-Authenticate headers (RFC 9110)."""

import re
from typing import NamedTuple
from urllib.request import parse_http_list

from mitmproxy import http

from addon.protocol.policy import PASSWORD_SCHEMES

_START = re.compile(r"([\w!#$%&'*+.^`|~-]+)(?:\s+(?![\s=])(.*))?")
_TOKEN = re.compile(r"[\w.~+/-]+=*")
_SPELLINGS = {scheme.lower(): scheme for scheme in PASSWORD_SCHEMES}


class Challenge(NamedTuple):
    scheme: str
    parameters: dict[str, str]
    token: str = ""

    @property
    def realm(self) -> str:
        return self.parameters.get("realm", "")

    @property
    def algorithm(self) -> str:
        return self.parameters.get("algorithm", "MD5").upper()


def challenges_in(response: http.Response) -> list[Challenge]:
    """Those that ask for a password, the strongest first."""
    found: list[Challenge] = []
    for line in response.headers.get_all("www-authenticate"):
        for item in parse_http_list(line):
            if start := _START.fullmatch(item):
                item = start[2] or ""
                token = item if _TOKEN.fullmatch(item) else ""
                found.append(Challenge(_SPELLINGS.get(start[1].lower(), ""), {}, token))
            if found and "=" in item:
                name, _, value = item.partition("=")
                found[-1].parameters[name.strip().lower()] = value.strip().removeprefix('"').removesuffix('"')
    return sorted((each for each in found if each.scheme), key=_weakness)


def strongest_scheme(response: http.Response) -> str:
    return next((challenge.scheme for challenge in challenges_in(response)), "")


def _weakness(challenge: Challenge) -> tuple[int, bool]:
    return PASSWORD_SCHEMES.index(challenge.scheme), challenge.algorithm.startswith("MD5")
