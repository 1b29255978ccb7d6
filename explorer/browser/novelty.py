"""The kinds of control, link and API route that one worker has seen."""

from collections.abc import Iterable

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from dedup import url_shape
from explorer.tasks.seen import Seen
from explorer.tasks.url_traits import url_traits
from explorer.tasks.yields import FUNCTION, LEAD

_SAMPLES = 4


def data_routes(exchanges: Iterable[Exchange]) -> list[str]:
    """The routes from which JSON was read."""
    return [
        url_shape(each.url).partition("?")[0]
        for each in exchanges
        if each.method == "GET" and each.content_type.endswith("json")
    ]


class Novelty(Seen):
    def __init__(self) -> None:
        super().__init__()
        self._closed: set[tuple[str, str]] = set()
        self._ages: dict[str, int] = {}
        self._samples: dict[str, set[str]] = {}

    def of_request(self, exchange: Exchange, cause: Cause) -> float:
        """The finds that it counts as. Another mix of known parameters is none."""
        if not (exchange.novel or exchange.wrote):
            return 0
        traits = url_traits(exchange.url)
        if not exchange.novel:  # the log may know it only as held
            return FUNCTION * self.any_new([f"sent {exchange.method} {traits.phrases}"])
        telling, whole = (traits.phrases if exchange.navigation else traits.whole)[:1], traits.whole
        if exchange.is_write:
            # What a write does is in its body, for which its control stands; an RPC has one URL for all.
            control, page = f"{cause.steps[-1:]}", url_traits(cause.page or exchange.url)
            telling = (f"{telling} {control} {page.words[0]}",)
            whole = (f"{traits.route} {control} {page.route}", *(() if cause.event == "submit" else whole))
        return self._weigh(exchange.method, telling, whole)

    def of_link(self, url: str) -> float:
        traits = url_traits(url)
        return self._weigh("link", traits.words[:1], traits.whole)

    def _weigh(self, kind: str, telling: Iterable[str], whole: Iterable[str]) -> float:
        is_new, is_lead = (self.any_new(f"{kind} {each}" for each in traits) for traits in (telling, whole))
        return FUNCTION if is_new else LEAD * is_lead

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
