"""Searches response bodies, and reports each finding once."""

import re
from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b

from addon.findings.rules import Rule, matcher
from addon.protocol.finding import Finding, Kind
from addon.protocol.records import Headers, Record
from dedup.request import header_value

MOST_OF_A_RULE = 500
# Software and hosts show on every page, so searching more pages for them would only cost time.
PORTRAYED_PAGES = 300

_RARE: tuple[Kind, ...] = ("secret", "error")
_SENSITIVE: tuple[Kind, ...] = (*_RARE, "data", "address")
_ALL: tuple[Kind, ...] = (*_SENSITIVE, "software", "host")
# Code is full of error texts and of its authors' addresses.
_IN_CODE: tuple[Kind, ...] = ("secret", "address", "software", "host")

_CODE_TYPE = re.compile(r"script|/css", re.I)
_CODE_PATH = re.compile(r"\.([cm]?js|css|map)$")


def is_code(url: str, headers: Headers) -> bool:
    content_type = header_value(headers, "content-type")
    if "html" in content_type:
        return False
    return bool(_CODE_TYPE.search(content_type) or _CODE_PATH.search(url.partition("?")[0]))


def _findings(url: str, body: bytes, kinds: tuple[Kind, ...]) -> Iterator[Finding]:
    secrets: dict[str, Rule] = {}
    for rule, value in matcher(*kinds).find(body):
        if rule.kind == "secret" and secrets.setdefault(value, rule) is not rule:
            continue  # an earlier rule has named it more exactly
        # The same error matters again on another path.
        identity = url.partition("?")[0] if rule.kind == "error" else value
        digest = blake2b(identity.encode(), digest_size=8).hexdigest()
        yield Finding(rule.kind, rule.name, rule.masked(value), digest, url)


def scan(url: str, body: bytes, is_code: bool) -> tuple[Finding, ...]:
    return tuple(_findings(url, body, _IN_CODE if is_code else _ALL))


class Scanner:
    def __init__(self) -> None:
        self._pages = 0
        self._seen: set[tuple[str, str]] = set()
        self._counts: Counter[str] = Counter()

    def scan(self, record: Record, first_of_kind: bool) -> Iterator[Finding]:
        if not (body := record.response_body):
            return iter(())
        if is_code(record.url, record.response_headers):
            return _findings(record.url, body, _IN_CODE)
        self._pages += first_of_kind
        thorough = _ALL if self._pages <= PORTRAYED_PAGES else _SENSITIVE
        return _findings(record.url, body, thorough if first_of_kind else _RARE)

    def admits(self, finding: Finding) -> bool:
        """Whether it is new, and its rule has room for it."""
        key = finding.name, finding.digest
        if key in self._seen or self._counts[finding.name] >= MOST_OF_A_RULE:
            return False
        self._seen.add(key)
        self._counts[finding.name] += 1
        return True
