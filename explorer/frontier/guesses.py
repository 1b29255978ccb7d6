"""Requests that were read out of code. They wait until tabs have shown what the real ones look like."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote, urlsplit

from msgspec.structs import replace

from addon.guard import only_shows, sounds_harmful
from addon.protocol.page_model import Hint, Identifiers
from dedup import Request, operations, parameters, url_shape
from dedup.urls import after_origin, origin
from explorer.frontier.known_records import Variable, address_of
from explorer.frontier.real_paths import RealPaths, has_samples
from explorer.frontier.router_paths import RouterPaths
from explorer.tasks.task import Task
from explorer.tasks.words import says

_LEAST_VOTES = 2
_MOST_BASES = 8
_MOST_CALLS = 20_000
_MOST_BODIES = 2000
_PLACEHOLDER = re.compile(r"\{\w+\}")


def is_innocent(hint: Hint) -> bool:
    return hint.control is None or not sounds_harmful(hint.control)


def _is_call(hint: Hint) -> bool:
    return hint.source in ("javascript", "sourcemap") and hint.role == "data"


def _is_route(hint: Hint) -> bool:
    return hint.source == "router"


def _lacks_body(hint: Hint) -> bool:
    """The script takes it from its caller, so its text does not show it."""
    return hint.method in ("POST", "PUT", "PATCH") and hint.body in (b"", b"{}")


def _opens_view(hint: Hint) -> bool:
    """A router puts a handler on every link, which is no reason to doubt one that only shows something."""
    is_link = hint.source == "a" and hint.method == "GET" and is_innocent(hint)
    return is_link and only_shows(hint.url, guessed="#" not in hint.url)


def _only_reads(hint: Hint) -> bool:
    return hint.method == "GET" and hint.guessed and is_innocent(hint) and only_shows(hint.url, guessed=True)


def _top_of(path: str) -> str:
    return path.partition("?")[0].lstrip("/").partition("/")[0]


def _names_a_function(hint: Hint) -> bool:
    request = Request(hint.method, hint.url, hint.headers, hint.body)
    return bool(operations(request)) or any(
        says("chooses_function", each.name) for each in parameters(request)
    )


class Guesses:
    def __init__(self, sends_writes: bool = False) -> None:
        """Unless the guard `sends_writes` that are guessed, they do no harm by going early."""
        self.holding = True
        self._sends_writes = sends_writes
        self._waiting: dict[tuple[str, str, bytes], Task] = {}
        self._harmless: set[tuple[str, str, bytes]] = set()  # those of them that only read, or will be held
        self._calls: set[tuple[str, str]] = set()  # method and URL shape of what tabs have sent
        self._data_paths: set[str] = set()
        self._guessed_paths: set[str] = set()
        self._script_sites: set[str] = set()
        self._bases: dict[str, set[str]] = {}
        self._real_paths = RealPaths()
        self._router_paths = RouterPaths(self._real_paths)
        self._unfilled: dict[str, Task] = {}  # calls that went, and may yet get a base, real values or a body
        self._went_as: dict[str, Hint] = {}
        self._bodies: dict[str, Mapping[str, bytes]] = {}  # by address and method
        self._known: tuple[int, ...] = ()  # how much had been learnt at the last release

    def holds(self, task: Task) -> bool:
        hint = task.target
        # A tab loads its page's style sheets, and sends its writes with the right tokens.
        waits = self.holding and (hint.guessed or hint.method != "GET" or hint.source == "link")
        waits = waits and not _opens_view(hint)
        identity = (hint.method, hint.url, hint.body)
        if waits and (identity not in self._waiting or not is_innocent(hint)):
            self._waiting[identity] = task
            is_held = hint.method != "GET" and _is_call(hint) and not self._sends_writes
            (self._harmless.add if is_held or _only_reads(hint) else self._harmless.discard)(identity)
        if _is_route(hint):
            self._router_paths.learn_route(hint.url, task.cause.page)
        elif hint.source in ("a", "route") and hint.role == "page":
            self._router_paths.learn_view(hint.url)
        if _is_call(hint):
            self._guessed_paths.add(urlsplit(url_shape(hint.url)).path.rstrip("/"))
            self._script_sites.add(origin(hint.url))
        return waits

    def learn(self, calls: set[tuple[str, str]]) -> None:
        if len(self._calls) < _MOST_CALLS:
            self._calls.update(calls)
            self._data_paths.update(shape.partition("?")[0] for verb, shape in calls if verb == "GET")

    def learn_examples(self, urls: Iterable[str]) -> None:
        for url in urls:
            self._real_paths.learn(url)

    def learn_records(self, lists: Mapping[str, Sequence[Identifiers]]) -> None:
        """A list shows the path of its first record, even if no tab has opened that."""
        for url, records in lists.items():
            for value in Variable("id").values_in(records[0])[:1] if records else ():
                if not (address := address_of(url)).endswith(segment := "/" + quote(value, safe="")):
                    self._real_paths.learn(address + segment)

    def learn_bodies(self, bodies: Mapping[str, Mapping[str, bytes]]) -> None:
        for url, by_method in bodies.items() if len(self._bodies) < _MOST_BODIES else ():
            self._bodies[address_of(url)] = {**by_method, **self._bodies.get(address_of(url), {})}

    def release(self, *, only_harmless: bool = False) -> list[Task]:
        """Also gives again those guesses whose real values have become known since they went."""
        waiting: list[Task] = []
        if (known := self._learnt()) != self._known:
            self._known, self._bases = known, self._find_bases()
            self._router_paths.update()
            filled = [key for key, task in self._unfilled.items() if self._filled(task) != self._went_as[key]]
            waiting += map(self._unfilled.pop, filled)
        self.holding &= only_harmless
        due = [key for key in self._waiting if not only_harmless or self._is_ready(key)]
        self._harmless.difference_update(due)
        waiting += map(self._waiting.pop, due)
        return sorted(waiting, key=lambda task: len(task.url))

    def corrected(self, task: Task) -> Task | None:
        """None for a write that a tab has already sent."""
        hint, cause = task.target, task.cause
        if _is_call(hint) or _is_route(hint):
            hint, cause = self._filled(task), replace(cause, guess=task.key, known=sum(self._learnt()))
            if len(self._unfilled) < _MOST_CALLS:
                self._unfilled[task.key], self._went_as[task.key] = task, hint
        # Some APIs answer a browser with pages of their own. But one script may serve both pages and data.
        if hint.guessed and hint.source != "a" and self._is_api(hint.url):
            hint = replace(hint, role="data")
        known = hint.method != "GET" and (hint.method, url_shape(hint.url)) in self._calls
        return None if known and not _names_a_function(hint) else replace(task, target=hint, cause=cause)

    def _is_ready(self, key: tuple[str, str, bytes]) -> bool:
        """A read with a sample id in it would fail, and use up its kind's sample."""
        task = self._waiting[key]
        is_open = _is_call(task.target) or _is_route(task.target)
        return key in self._harmless and not (is_open and has_samples(self._real_url(task)))

    def _learnt(self) -> tuple[int, ...]:
        sizes = len(self._calls), len(self._guessed_paths), len(self._bodies)
        return *sizes, self._real_paths.size, self._router_paths.size

    def _filled(self, task: Task) -> Hint:
        hint = replace(task.target, url=self._real_url(task))
        bodies = self._bodies.get(address_of(hint.url), {}) if _lacks_body(hint) else {}
        if body := bodies.get("POST" if hint.method == "POST" else "PUT"):
            others = (each for each in hint.headers if each[0].lower() != "content-type")
            return replace(hint, headers=(*others, ("Content-Type", "application/json")), body=body)
        return hint

    def _real_url(self, task: Task) -> str:
        if _is_route(task.target):
            return self._router_paths.address(task.url, task.cause.page)
        url, path = task.url, after_origin(task.url)
        if self._bases and origin(url) == origin(task.cause.page) and not self._real_paths.has_top(url):
            # Of several APIs, the call belongs to the one that has its first segment.
            top = _top_of(path)
            base = next((each for each, tops in self._bases.items() if top in tops), next(iter(self._bases)))
            if not any(top == _top_of(after_origin(each)) for each in self._bases):
                url = base + path
        return self._real_paths.fill(url)

    def _is_api(self, url: str) -> bool:
        return url_shape(url).partition("?")[0] in self._data_paths or any(
            url.startswith(f"{base}/") for base in self._bases
        )

    def _find_bases(self) -> dict[str, set[str]]:
        """A client's base URL is set far from the calls that use it: code says /me, the wire /api/me.

        Returns each base with the segments that follow it, the most used first.
        """
        votes: Counter[str] = Counter()
        addresses = {shape.partition("?")[0].rstrip("/") for _, shape in self._calls}
        for address in sorted(addresses):
            site = origin(address)
            segments = address.removeprefix(site).split("/")
            for cut in range(1, len(segments)):
                if "/" + "/".join(segments[cut:]) in self._guessed_paths:
                    votes[site + "/".join(segments[:cut])] += 1
                    break
        bases = [base for base, count in votes.most_common(_MOST_BASES) if count >= _LEAST_VOTES]
        if bases and bases[0] == origin(bases[0]) and bases[0] in self._script_sites:
            return {}  # most calls are right as they stand
        return {
            _PLACEHOLDER.sub("1", base): {
                _top_of(each[len(base) :]) for each in addresses if each.startswith(f"{base}/")
            }
            for base in bases
        }
