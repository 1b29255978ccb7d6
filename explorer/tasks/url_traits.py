"""What can be new about an address."""

from functools import lru_cache
from typing import NamedTuple

from dedup import url_shape


class UrlTraits(NamedTuple):
    """For /shops/acme/orders/7/edit?tab=notes."""

    part: str  # of the site: shops
    parent: str  # shops/acme/orders
    route: str  # shops/acme/orders/{int}/edit
    # A function has the same words under each record that owns it, whatever that record is called.
    words: tuple[str, ...]  # edit, edit?tab
    phrases: tuple[str, ...]  # orders/{int}/edit, orders/{int}/edit?tab=notes
    whole: tuple[str, ...]  # the route, and the route with each parameter

    def groups(self, use: str) -> tuple[tuple[str, ...], ...]:
        """From the most telling, for one use of the address, such as "tab"."""
        groups = self.words[:1], (*self.words[1:], *self.phrases), self.whole
        return tuple(tuple(f"{use} {each}" for each in group) for group in groups)


@lru_cache(maxsize=8192)
def url_traits(url: str) -> UrlTraits:
    address, _, fragment = url_shape(url).partition("#")
    address, _, query = address.partition("?")
    host, *segments = filter(None, f"{address.partition('//')[2]}/{fragment.lstrip('!')}".split("/"))
    named = [0, *(place for place, each in enumerate(segments) if "{" not in each)]
    word, phrase = ("/".join(segments[named[max(-back, -len(named))] :]) for back in (1, 2))
    route, given = "/".join((host, *segments)), query.split("&") if query else []
    return UrlTraits(
        "/".join((host, *segments[:1])),
        "/".join((host, *segments[: named[-1]])),
        route,
        (word, *(f"{word}?{each.partition('=')[0]}" for each in given)),
        (phrase, *(f"{phrase}?{each}" for each in given)),
        (route, *(f"{route}?{each}" for each in given)),
    )
