"""The scope of the addon alone: the sites that the user opens, but not their third parties."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from addon.scope.rules import same_site
from dedup import Request
from dedup.urls import Origin, origin_of

_BROWSER_AGENT = re.compile(r"Mozilla/5\.0 .*(Chrome|Firefox|Safari)/")


class OpenedSites:
    def __init__(self) -> None:
        self._opened: set[str] = set()
        self._third_parties: set[str] = set()

    @classmethod
    def in_capture(cls, requests: Iterable[Request]) -> "OpenedSites":
        """A site counts from the start of a capture, wherever it was opened.

        The user may have come by a link on a site that is not in it, or only with a leftover
        request. The link's redirects keep its Referer, so of the sites that it led to, the busiest was meant.
        """
        sites = cls()
        counts: Counter[str] = Counter()
        arrivals: dict[str, list[str]] = defaultdict(list)  # by the site that they came from
        first = None
        for request in requests:
            if first is None and _navigates(request):
                first = request
            if (origin := origin_of(request.url)) is None:
                continue
            counts[origin.authority] += 1
            if not sites.covers(request) and _navigates(request):
                sender = origin_of(request.header("referer"))
                if sender or not sites._opened:  # a link in a mail has no Referer
                    arrivals[sender.authority if sender else ""].append(origin.authority)
        first_source = first and (sender := origin_of(first.header("referer"))) and sender.authority
        for source, reached in arrivals.items():
            if source not in counts or (source == first_source and source not in sites._opened):
                sites._opened.add(max(reached, key=counts.__getitem__))
        return sites

    def covers(self, request: Request) -> bool:
        origin = origin_of(request.url)
        if origin is None:
            return False
        site = origin.authority
        if site not in self._opened:
            opens = _opens(request, origin, site in self._third_parties)
            (self._opened if opens else self._third_parties).add(site)
        return site in self._opened


def _opens(request: Request, origin: Origin, third_party: bool) -> bool:
    # The browser's own update and account requests come from nowhere too, but are not navigations.
    if request.header("sec-fetch-site") == "none":
        return _navigates(request)
    if source := request.header("origin") or request.header("referer"):
        sender = origin_of(source)
        if sender is None or not same_site(sender, origin):
            return False
        # A third party's frames and style sheets name themselves as the Referer.
        return _navigates(request) or (sender.authority == origin.authority and not third_party)
    if site := request.header("sec-fetch-site"):
        return site == "same-origin" and not third_party
    # Browsers send no Sec-Fetch headers over plain HTTP. Scripts that borrow a browser's name send an
    # Accept header; its own background requests send none, or a language too.
    if not _BROWSER_AGENT.match(request.header("user-agent")) or _navigates(request):
        return True
    return bool(request.header("accept")) and not request.header("accept-language")


def _navigates(request: Request) -> bool:
    if destination := request.header("sec-fetch-dest"):
        return destination == "document"
    return request.header("accept").startswith("text/html")
