"""Chooses which URLs to visit: a few of each kind, and more of a kind that keeps giving new results."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dedup.combinations import core, names_of
from dedup.fields import Fields, ShapedParameter
from dedup.learner import Learner
from dedup.rules import Rules
from dedup.siblings import DOZEN
from dedup.spelling import Kind, Route, Speller
from dedup.structure import akin, alike
from dedup.traps import Echoes, Mazes, PathMixes, growth, is_calendar
from dedup.urls import canonical_url
from dedup.values import NAME

# The first sample of a kind shrinks by one for each so many URLs in the queue.
_BACKLOG_STEP = 100
_LEAST_SAMPLE = 3
# A learned variable is a guess, so it is sampled more widely than a number or a hash.
_GUESS_FACTOR = 3
_REWARD = 3
_MAX_PARKED = 2000
_MAX_LOOKS = 32
_SPARE_MIXES = 6

# When every distinct URL is wanted, a kind ends only after this many visits that gave nothing new.
_EXACT_LIMIT = 100_000
_EXACT_TRAP_LIMIT = 5000
# A kind that is found a URL or two at a time, each from the last, may be a counter with no end.
_CHAIN_WIDTH = 4
_EXACT_CHAIN_LIMIT = 10_000
_EXACT_CALENDAR_CHAIN_LIMIT = 200

_CALENDAR = "a calendar with no end"
_COUNTER = "a sequence that keeps giving the same kind of page"


class Admission(NamedTuple):
    verdict: Literal["take", "park", "drop"]
    kind: str
    rank: int
    """How many URLs of this kind were taken before; a few more for a new mix of old options."""
    repeat: bool = False  # this very URL was offered before


class Trap(NamedTuple):
    template: str
    reason: str
    skipped: int


@dataclass(slots=True)
class _Pool:
    """The URLs of one kind."""

    template: str
    trap: str = ""
    fields: Fields = frozenset()
    is_minor: bool = False
    """One of many ways to set a page's options, so that one URL of it is enough."""
    recombines: bool = False
    """Each of its options has been seen before, in other company."""
    looks: list[int] = field(default_factory=list)
    """The structures met so far, shared by all the ways to set one page's options."""
    family: "_Pool | None" = None
    """The first of the ways to set the same page's options."""
    dry_mixes: int = 0
    """In a family's first: how many mixes of old options in a row have given nothing new."""
    taken: int = 0
    visited: int = 0
    chained: int = 0
    earned: int = 0
    dropped: int = 0
    parked: list[str] = field(default_factory=list)
    contexts: dict[str, int] = field(default_factory=dict)

    @property
    def is_guess(self) -> bool:
        return self.template.rstrip("/").rpartition("/")[2].startswith(NAME[:-1])

    def place_in(self, context: str) -> int | None:
        """The URL's rank within its context, or None if that context's small sample is full."""
        if (
            self.is_minor
            or self.trap
            or not context
            or (context not in self.contexts and len(self.contexts) > _LEAST_SAMPLE)
        ):
            return None
        taken = self.contexts[context] = self.contexts.get(context, -1) + 1
        return taken + list(self.contexts).index(context) if taken < _LEAST_SAMPLE else None

    def is_new_look(self, structure: int | None) -> bool:
        is_same = akin if self.recombines else alike  # a page's forms repeat its options as hidden fields
        if (
            structure is None
            or len(self.looks) >= _MAX_LOOKS
            or any(is_same(structure, each) for each in self.looks)
        ):
            return False
        self.looks.append(structure)
        return True


def context_of(url: str, page: str) -> str:
    """The parameters that a link takes over from its page, such as the database that both are about."""
    if "&" not in url or "?" not in page:
        return ""
    inherited = set(page.partition("?")[2].split("&")).intersection(url.partition("?")[2].split("&"))
    return "&".join(sorted(inherited))


class Sampler:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._speller = Speller(rules)
        self._learner = Learner()
        self._mixes = PathMixes()
        self._mazes = Mazes()
        self._echoes = Echoes()
        self._seen: set[int] = set()
        self._routes: set[Route] = set()
        self._pools: dict[Kind, _Pool] = {}
        self._trap_pools: dict[tuple[str, str], _Pool] = {}
        self._pool_of: dict[int, _Pool] = {}
        """For each URL that is taken or parked."""
        self._visited: set[int] = set()
        self._variants: dict[Kind, list[_Pool]] = defaultdict(list)
        self._options: dict[Kind, set[ShapedParameter]] = defaultdict(set)

    def offer(self, url: str, backlog: int, page: str = "", *, in_code: bool = False) -> Admission:
        """Decide on a URL that was found on `page` while `backlog` others wait to be visited.

        `in_code`: a script spells out its route, so that is no part of an endless family.
        """
        key = self._key(url)
        kind = None if growth(url) else self._learner.learn(self._speller.of_url(url))
        if key in self._seen:
            pool = self._pools.get(kind) if kind else None
            template = pool.template if pool else self._speller.of_url(url).template(url)
            return Admission("drop", template, pool.taken if pool else 1, repeat=True)
        self._seen.add(key)
        self._echoes.offer(url, page)
        if kind and in_code:
            self._routes.add(kind.route)
        pool = self._pool(url, kind) if kind else self._growth_pool(url)
        rank = pool.taken + _LEAST_SAMPLE * pool.recombines
        if kind and (place := pool.place_in(context_of(url, page))) is not None and place < rank:
            pool.taken += 1  # it stays out of the pool's reckoning, so it is never left out after all
            return Admission("take", pool.template, place)
        if kind and self._has_room(pool, backlog):
            pool.chained += pool.visited > 0 and pool.taken - pool.visited <= _CHAIN_WIDTH
            pool.taken += 1
            self._pool_of[key] = pool
            return Admission("take", pool.template, rank)
        if kind and len(pool.parked) < _MAX_PARKED:
            pool.parked.append(url)
            self._pool_of[key] = pool
            return Admission("park", pool.template, rank)
        pool.dropped += 1
        return Admission("drop", pool.template, rank)

    def report(self, url: str, structure: int | None, fruitful: bool) -> list[str]:
        """Learn from a visit, even a second one. Returns the parked URLs that are now worth visiting."""
        if structure is not None:
            self._mazes.note(url, structure)
            self._echoes.note(url, structure)
        key = self._key(url)
        pool = self._pool_of.get(key)
        if pool is None:
            return []
        if url in pool.parked:  # On resume: the earlier run had released it.
            pool.parked.remove(url)
            pool.taken += 1
        pool.visited += key not in self._visited
        self._visited.add(key)
        is_new = pool.is_new_look(structure) or fruitful
        if pool.recombines and pool.family and structure is not None:
            pool.family.dry_mixes = 0 if is_new else pool.family.dry_mixes + 1
        if not is_new:
            return []
        pool.earned += _REWARD
        # Neighbours in a list tend to be alike, so look at the far end and the middle as well.
        released = [
            pool.parked.pop(len(pool.parked) * part // 2 - part // 2) for part in (2, 1, 0) if pool.parked
        ]
        pool.taken += len(released)
        return released

    def has_enough(self, url: str) -> bool:
        """Whether a queued URL can be skipped, because the visited URLs of its kind were all alike."""
        pool = self._pool_of.get(self._key(url))
        if self._echoes.is_spent(url):
            return True
        if (
            pool
            and pool.recombines
            and pool.is_minor
            and pool.family
            and pool.family.dry_mixes >= _SPARE_MIXES
        ):
            return True
        if pool is None or not pool.parked or pool.is_guess:
            return False
        return pool.visited > _LEAST_SAMPLE + 2 * max(pool.earned - _REWARD, 0)

    def traps(self) -> list[Trap]:
        """The endless or explosive families of URLs that were cut short."""
        traps = []
        for pool in (*self._pools.values(), *self._trap_pools.values()):
            reason = pool.trap or (_COUNTER if pool.chained > _LEAST_SAMPLE >= len(pool.parked) else "")
            if reason and (skipped := pool.dropped + len(pool.parked)):
                traps.append(Trap(pool.template, reason, skipped))
        return traps

    def _key(self, url: str) -> int:
        return hash(canonical_url(url, self._rules.selectors))

    def _pool(self, url: str, kind: Kind) -> _Pool:
        if pool := self._pools.get(kind):
            return pool
        if kind.route not in self._routes:
            if entrance := self._mazes.entrance(url):
                return self._trap_pool(
                    self._speller.of_url(entrance).route, "/…", "a tree of identical pages"
                )
            if self._mixes.is_spent(kind.route):
                return self._trap_pool(kind.route[:2], "/…", "combinations of path segments")
            self._routes.add(kind.route)
        if not self._learner.is_worth_keeping(kind):
            return self._trap_pool(kind.route, "?…", "combinations of parameters")
        pool = self._pools[kind] = _Pool(
            kind.template(url), _CALENDAR if is_calendar(url) else "", kind.fields
        )
        variants = self._variants[Kind(kind.route, core(kind.fields))]
        variants.append(pool)
        pool.looks, pool.family = variants[0].looks, variants[0]
        has_facet = any(each.role == "word" for each in kind.fields)
        known = self._options[Kind(kind.route, core(kind.fields))]
        pool.recombines = len(kind.fields) > 1 and kind.fields <= known
        crowded = len(variants) > (_LEAST_SAMPLE if has_facet else DOZEN)
        # Once its values prove to be data, the page without options gets a pool after all its early samples.
        first = variants[0].fields
        is_bare = names_of(kind.fields) == names_of(first) and all(
            each.role == "data" for each in kind.fields - first
        )
        pool.is_minor = (pool.recombines or crowded) and not is_bare
        known |= kind.fields
        return pool

    def _growth_pool(self, url: str) -> _Pool:
        route = self._speller.of_url(url).route
        reason = growth(url) or ""
        return (
            self._trap_pool(route, "?…", reason)
            if "query" in reason
            else self._trap_pool(route[:2], "/…", reason)
        )

    def _trap_pool(self, route: Route, rest: str, reason: str) -> _Pool:
        template = Kind(route, frozenset()).template().rstrip("/") + rest
        # It counts as taken from already, so that none of its URLs passes for the first of a kind.
        return self._trap_pools.setdefault((template, reason), _Pool(template, reason, taken=1))

    def _has_room(self, pool: _Pool, backlog: int) -> bool:
        if self._rules.mode == "exact":
            chain_limit = _EXACT_CALENDAR_CHAIN_LIMIT if pool.trap == _CALENDAR else _EXACT_CHAIN_LIMIT
            limit = _EXACT_TRAP_LIMIT if pool.trap else _EXACT_LIMIT
            return pool.chained < chain_limit + pool.earned and pool.taken < limit + pool.earned
        sample = max(DOZEN - backlog // _BACKLOG_STEP, _LEAST_SAMPLE)
        if pool.is_minor:
            sample = 1
        elif pool.trap or self._rules.mode == "strict":
            sample = _LEAST_SAMPLE
        elif pool.is_guess:
            sample *= _GUESS_FACTOR
        return pool.taken < sample + pool.earned
