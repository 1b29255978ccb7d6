"""The robots.txt files that the explorer has asked to have obeyed."""

from collections.abc import Callable

from addon.protocol.messages import ObeyRobots
from dedup.urls import Origin, origin_of

REFUSAL = "disallowed by robots.txt"

_AGENT = "gillnet"


class Robots:
    def __init__(self) -> None:
        self._rules: dict[Origin | None, Callable[[str, str], bool]] = {}

    def learn(self, answer: ObeyRobots) -> None:
        """As in RFC 9309, a missing file allows everything, and a server's error nothing."""
        from protego import Protego

        if 200 <= answer.status < 300:
            self._rules[origin_of(answer.origin)] = Protego.parse(answer.text).can_fetch
        elif answer.status >= 500:
            self._rules[origin_of(answer.origin)] = lambda *_: False

    def forbids(self, url: str) -> bool:
        allows = self._rules.get(origin_of(url)) if self._rules else None
        return allows is not None and not allows(url, _AGENT)
