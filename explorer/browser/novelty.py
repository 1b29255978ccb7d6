"""The kinds of control, link and API route that one worker has seen."""

from collections.abc import Iterable

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from dedup import url_shape

_SAMPLES = 4


def url_traits(url: str) -> list[str]:
    """The route of a URL with each of its parameters: /a?x&y gives /a?x and /a?y."""
    route, _, query = url_shape(url).partition("?")
    return [f"{route}?{parameter}" for parameter in query.split("&")]


def request_traits(exchange: Exchange, cause: Cause) -> list[str]:
    """What can make a request new. Another mix of known parameters does not."""
    traits = [f"{exchange.method} {trait}" for trait in url_traits(exchange.url)]
    if not exchange.is_write:
        return traits
    route = traits[0].partition("?")[0]
    # What a write does is in its body, for which its control stands; an RPC has one URL for all.
    words = cause.control and (cause.control.name or cause.control.marks[:40])
    control = f"{route} {cause.event} {words} {cause.page.partition('?')[0]}"
    return [control] if cause.event == "submit" else [control, *traits]


def data_routes(exchanges: Iterable[Exchange]) -> list[str]:
    """The routes from which JSON was read."""
    return [
        url_shape(each.url).partition("?")[0]
        for each in exchanges
        if each.method == "GET" and each.content_type.endswith("json")
    ]


class Novelty:
    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._closed: set[tuple[str, str]] = set()
        self._ages: dict[str, int] = {}
        self._samples: dict[str, set[str]] = {}

    def is_sample(self, url: str) -> bool:
        """Whether this is one of the first few URLs of its shape, met for the first time."""
        samples = self._samples.setdefault(url_shape(url), set())
        if is_new := len(samples) < _SAMPLES and url not in samples:
            samples.add(url)
        return is_new

    def may_have_expired(self, refused: Iterable[Exchange]) -> bool:
        """Whether a call was refused that is not known to be closed to a fresh token too."""
        return any((each.method, url_shape(each.url)) not in self._closed for each in refused)

    def note_closed(self, refused: Iterable[Exchange]) -> None:
        self._closed.update((each.method, url_shape(each.url)) for each in refused)

    def youngest(self, routes: Iterable[str]) -> str:
        """The one that was first met last, and so is the least likely to be common to all pages."""
        return max(routes, key=lambda route: self._ages.setdefault(route, len(self._ages)), default="")

    def any_new(self, kinds: Iterable[str]) -> bool:
        before = len(self._seen)
        self._seen.update(map(hash, kinds))
        return len(self._seen) > before
