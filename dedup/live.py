"""Decides for each request, as it comes, whether it is of a new kind. `group` may later correct this."""

from dedup.grouping import MAX_LOOKS, Observation, address
from dedup.identity import exact_key
from dedup.learner import Learner
from dedup.rules import Rules
from dedup.spelling import Kind, Speller
from dedup.structure import alike


class LiveDedup:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._speller = Speller(rules)
        self._learner = Learner()
        self._exact: set[int] = set()
        # For each kind, the structure of each different page, by the address that gave it.
        self._looks: dict[Kind, dict[str, int]] = {}

    def add(self, observation: Observation) -> str | None:
        """The request's template if it is the first of its kind."""
        request = observation.request
        kind = self._speller.of_request(request)
        if self._rules.mode == "exact":
            key = hash(exact_key(request, self._rules.selectors))
            is_new = key not in self._exact
            self._exact.add(key)
        elif (kind := self._learner.learn(kind)) in self._looks:
            is_new = self._note_look(kind, observation) and len(self._looks[kind]) > 1
        elif is_new := self._learner.is_worth_keeping(kind):
            self._looks[kind] = {}
            self._note_look(kind, observation)
        return kind.template(request.url) if is_new else None

    def _note_look(self, kind: Kind, observation: Observation) -> bool:
        """Remember the response's structure, and say so, if a new address gave a new kind of page."""
        looks, look = self._looks[kind], observation.look
        if look is None or self._rules.mode == "strict" or len(looks) >= MAX_LOOKS:
            return False
        if look in looks.values() or any(alike(look, known) for known in looks.values()):
            return False
        where = address(observation.request.url, self._speller.reader)
        is_new = where not in looks
        looks.setdefault(where, look)
        return is_new
