"""Routes that only their control gave away, for when they turn up again without it."""

from collections import deque

from addon.guard.harm import Harm
from dedup import url_shape

_MAX_ROUTES = 50_000
_RECENT_READS = 5_000


class Memory:
    def __init__(self) -> None:
        self._urls: dict[tuple[str, str], Harm] = {}
        self._shapes: dict[tuple[str, object], Harm] = {}
        self._reads: set[object] = set()  # URLs, and their shapes
        self._unshaped: deque[str] = deque(maxlen=_RECENT_READS)

    def __bool__(self) -> bool:
        return bool(self._urls)

    def vouch(self, url: str) -> None:
        """A page, or a control with harmless words, read this URL. Shapes are worked out only if needed."""
        self._unshaped.append(url)

    def hold(self, call: str, url: str, harm: Harm) -> None:
        if len(self._urls) < _MAX_ROUTES:
            harm = harm._replace(reason=f"held before, when {harm.reason}")
            self._urls[call, url] = self._shapes[call, url_shape(url)] = harm

    def recall(self, call: str, url: str, exact: bool) -> Harm | None:
        """`call` is the method and the names of the operations. `exact` leaves similar URLs alone."""
        if harm := self._urls.get((call, url)):
            return None if call == "GET" and self._was_read(url) else harm
        if exact:
            return None
        shape = url_shape(url)
        harm = self._shapes.get((call, shape))
        return None if harm and call == "GET" and self._was_read(("shape", shape)) else harm

    def _was_read(self, key: object) -> bool:
        while self._unshaped and len(self._reads) < _MAX_ROUTES:
            url = self._unshaped.pop()
            if url not in self._reads:
                self._reads.update((url, ("shape", url_shape(url))))
        return key in self._reads
