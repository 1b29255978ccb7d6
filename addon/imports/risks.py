"""The risk in imported requests, most of which differ from an earlier one only in their ids."""

import re
from functools import lru_cache

from addon.guard import risk_of
from dedup import Request
from dedup.memo import interner
from dedup.request import Headers

# The guard reads more than "an id" into a year and into one or two digits, and six digits may be a token.
_ID = re.compile(
    r"""(?<=[/=:"\[,\ ])
    (?: ([1-9]\d{5,}) | (?!(?:19|20)\d\d\b)([1-9]\d\d+) | [\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12} )
    (?![\w.%-])""",
    re.ASCII | re.VERBOSE,
)
_STAND_INS = {1: "777777", 2: "777", None: "7a7a7a7a-7a7a-4a7a-8a7a-7a7a7a7a7a7a"}
_LARGEST = 4096  # of the requests that are remembered, in bytes
# These change from request to request, and the risk of the user's own does not depend on them.
_INCIDENTAL = frozenset({"referer", "cookie", "content-length"})
_shared = interner()


def imported_risk(request: Request) -> tuple[str, str, str]:
    """As `risk_of`. A request is harmless if it is so with other ids; a risk is named from its own words."""
    if len(request.url) + len(request.body) <= _LARGEST and _is_harmless(*_without_ids(request)):
        return "", "", ""
    return risk_of(request)


@lru_cache(maxsize=1 << 15)
def _is_harmless(method: str, url: str, headers: Headers, body: bytes) -> bool:
    return not any(risk_of(Request(method, url, headers, body)))


def _without_ids(request: Request) -> tuple[str, str, Headers, bytes]:
    body = request.body
    if body and request.header("content-type").startswith(("application/json", "application/x-www-form")):
        body = _ID.sub(_stand_in, body.decode("latin-1")).encode("latin-1")
    headers = tuple([pair for pair in request.headers if pair[0].lower() not in _INCIDENTAL])
    return request.method, _ID.sub(_stand_in, request.url), _shared(headers), body


def _stand_in(found: re.Match[str]) -> str:
    return _STAND_INS[found.lastindex]
