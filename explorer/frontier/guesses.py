"""Requests that were read out of code. They wait until tabs have shown what the real ones look like."""

from collections import Counter
from urllib.parse import urlsplit

from msgspec.structs import replace

from addon.guard import sounds_harmful
from addon.protocol.page_model import Hint
from dedup import Request, operations, parameters, url_shape
from dedup.urls import after_origin, origin
from explorer.tasks.task import Task
from explorer.tasks.words import says

_LEAST_VOTES = 2
_MOST_CALLS = 20_000


def is_innocent(hint: Hint) -> bool:
    return hint.control is None or not sounds_harmful(hint.control)


def _is_call(hint: Hint) -> bool:
    return hint.source == "javascript" and hint.role == "data"


def _names_a_function(hint: Hint) -> bool:
    request = Request(hint.method, hint.url, hint.headers, hint.body)
    return bool(operations(request)) or any(
        says("chooses_function", each.name) for each in parameters(request)
    )


class Guesses:
    def __init__(self) -> None:
        self.holding = True
        self._waiting: dict[tuple[str, str, bytes], Task] = {}
        self._calls: set[tuple[str, str]] = set()  # method and URL shape of what tabs have sent
        self._data_paths: set[str] = set()
        self._guessed_paths: set[str] = set()
        self._base = ""

    def holds(self, task: Task) -> bool:
        hint = task.target
        # A tab loads its page's style sheets, and sends its writes with the right tokens.
        waits = self.holding and (hint.guessed or hint.method != "GET" or hint.source == "link")
        identity = (hint.method, hint.url, hint.body)
        if waits and (identity not in self._waiting or not is_innocent(hint)):
            self._waiting[identity] = task
        if _is_call(hint):
            self._guessed_paths.add(urlsplit(url_shape(hint.url)).path.rstrip("/"))
        return waits

    def learn(self, calls: set[tuple[str, str]]) -> None:
        if len(self._calls) < _MOST_CALLS:
            self._calls.update(calls)
            self._data_paths.update(shape.partition("?")[0] for verb, shape in calls if verb == "GET")

    def release(self) -> list[Task]:
        self.holding = False
        self._base = self._find_base()
        waiting, self._waiting = self._waiting, {}
        return sorted(waiting.values(), key=lambda task: len(task.url))

    def corrected(self, task: Task) -> Task | None:
        """None for a write that a tab has already sent."""
        hint = task.target
        if self._base and _is_call(hint):
            path = after_origin(hint.url)
            if not path.startswith(urlsplit(self._base).path + "/") and origin(hint.url) == origin(
                task.cause.page
            ):
                hint = replace(hint, url=self._base + path)
        # Some APIs answer a browser with pages of their own. But one script may serve both pages and data.
        if hint.guessed and hint.source != "a" and self._is_api(hint.url):
            hint = replace(hint, role="data")
        known = hint.method != "GET" and (hint.method, url_shape(hint.url)) in self._calls
        return None if known and not _names_a_function(hint) else replace(task, target=hint)

    def _is_api(self, url: str) -> bool:
        return url_shape(url).partition("?")[0] in self._data_paths or (
            bool(self._base) and url.startswith(f"{self._base}/")
        )

    def _find_base(self) -> str:
        """A client's base URL is set far from the calls that use it: code says /me, the wire /api/me."""
        votes: Counter[str] = Counter()
        for address in {shape.partition("?")[0].rstrip("/") for _, shape in self._calls}:
            site = origin(address)
            segments = address.removeprefix(site).split("/")
            for cut in range(1, len(segments)):
                if "/" + "/".join(segments[cut:]) in self._guessed_paths:
                    votes[site + "/".join(segments[:cut])] += 1
                    break
        base, count = next(iter(votes.most_common(1)), ("", 0))
        return base if count >= _LEAST_VOTES and "{" not in base and urlsplit(base).path else ""
