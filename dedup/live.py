"""The live log's dedup."""

from dedup.grouping import Observation, kind
from dedup.rules import Rules


class LiveDedup:
    def __init__(self, rules: Rules) -> None:
        self._seen: set[tuple[str, ...]] = set()

    def add(self, observation: Observation) -> str | None:
        key = kind(observation.request)
        if key in self._seen:
            return None
        self._seen.add(key)
        return key[1]
