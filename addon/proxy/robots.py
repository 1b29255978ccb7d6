"""The robots.txt files that the explorer has asked to have obeyed."""

from collections.abc import Callable

from addon.protocol.messages import ObeyRobots
from dedup.urls import Origin, after_origin, origin_of

_AGENT = "gillnet"


def is_robots_file(url: str) -> bool:
    return url.endswith("/robots.txt") and after_origin(url) == "/robots.txt"


class Robots:
    def __init__(self) -> None:
        self._rules: dict[Origin | None, Callable[[str, str], bool]] = {}
        self._unreachable: set[Origin | None] = set()

    def learn(self, answer: ObeyRobots) -> None:
        """As in RFC 9309, a missing file allows everything, and one that cannot be reached nothing."""
        from protego import Protego

        site = origin_of(answer.origin)
        self._unreachable.discard(site)
        if answer.is_unreachable:
            self._unreachable.add(site)
        elif 200 <= answer.status < 300:
            self._rules[site] = Protego.parse(answer.text).can_fetch

    def refusal(self, url: str) -> str:
        """Why the URL must not be requested, or an empty string."""
        if not (self._rules or self._unreachable) or is_robots_file(url):
            return ""
        if (site := origin_of(url)) in self._unreachable:
            return "robots.txt cannot be fetched, which disallows the whole site"
        allows = self._rules.get(site)
        return "disallowed by robots.txt" if allows and not allows(url, _AGENT) else ""
