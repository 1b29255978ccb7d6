"""Sends the first user's reads as a second user and as nobody, and finds those that give the same content."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from urllib.parse import quote, unquote, urljoin

from addon.exports import Selection
from addon.formats import replace_files, word
from addon.guard import role_of
from addon.protocol.records import Entry
from addon.storage.access_results import AccessResult, put_access_result
from addon.storage.store import Store, writing_to
from dedup import Request, parameters
from dedup.urls import query_pairs, split_url
from explorer.errors import UserError
from explorer.http.client import Answer
from explorer.relay.content import content_of
from explorer.relay.relay import Relay, as_logged
from explorer.system.concurrency import run_all

SECOND, NOBODY = "second user", "nobody"

_READERS = 4
_MOST_VIEWS = 2  # of one page, read to learn what a user is shown there
_VIEW_ROLES = ("view", "page")
_SAME = 0.9  # of the first user's content
_LAYOUT_PAGES = 4  # a text that is on more pages than these, and on over half of all, is the layout's
_QUOTED = re.compile(r"""["']([^"'\s<>]{1,2000})["']|\b(?:href|src|action)=([^"'\s<>]+)""")
_ID = re.compile(r"\d+|(?=.*\d)[\w-]{8,}")


@dataclass
class _Read:
    entry: Entry
    first: Answer
    content: frozenset[str]  # what the first user was told both times
    others: dict[str, Answer]

    @property
    def name(self) -> str:
        return f"{self.entry.record.method} {self.url}"

    @property
    def url(self) -> str:
        return self.entry.record.url.partition("#")[0]

    def views_among(self, urls: Iterable[str]) -> list[str]:
        return sorted(filter(self._is_view_of, urls), key=lambda url: (len(url), url))[:_MOST_VIEWS]

    def _is_view_of(self, url: str) -> bool:
        """Whether this unquoted URL is of the same page and records. Its order or page may differ."""
        address, _, query = url.partition("?")
        if address != unquote(self.url.partition("?")[0]):
            return False
        theirs = dict(query_pairs(query))
        return self.ids <= {*address.split("/"), *theirs.values()} and all(
            theirs.get(name, value) == value or role_of(name) in _VIEW_ROLES
            for _, name, value in parameters(self.entry.record.request)
        )

    @property
    def ids(self) -> set[str]:
        """The values by which it names a record."""
        segments = split_url(self.url)[1].split("/")[1:]
        named = (
            value for _, name, value in parameters(self.entry.record.request) if name.lower().endswith("id")
        )
        variables = (segments[index] for index in self.entry.variables if index < len(segments))
        return {*variables, *filter(_ID.fullmatch, (*segments, *named))}


def _links(url: str, answer: Answer) -> Iterator[str]:
    yield unquote(answer.exchange.location)
    for found in _QUOTED.finditer(answer.content.decode(errors="replace")):
        with suppress(ValueError):
            link = html.unescape(found[1] or found[2]).replace("\\/", "/")
            yield unquote(urljoin(url, link).partition("#")[0])


def _is_known(read: _Read, own: Set[str], shown: Set[str]) -> bool:
    """Whether it says nothing new. JSON may give what a page shows, with ids and a few flags around it."""
    if own <= shown or "json" not in read.first.exchange.content_type:
        return own <= shown
    pairs = (text.partition("=") for text in own)
    values = [value for name, _, value in pairs if name.rpartition(".")[2].lower() != "id"]
    unseen = [value for value in values if value not in shown]
    return set(unseen) <= {"true", "false", "null"} and len(unseen) < (1 - _SAME) * len(values)


class Access:
    def __init__(self, store: Store, first: Relay, second: Relay, nobody: Relay) -> None:
        self._store, self._first = store, first
        self._others = {SECOND: second, NOBODY: nobody}
        self._reads: list[_Read] = []
        self._unread: list[str] = []
        self._shown = {who: set[str]() for who in self._others}  # on the pages that each is led to
        self.broken: dict[str, list[str]] = {}  # for each request, who got the first user's content
        self._shared: dict[str, list[str]] = {}

    async def run(self, selection: Selection) -> None:
        first, second = self._first, self._others[SECOND]
        async with AsyncExitStack() as running:
            for relay in (first, *self._others.values()):
                await running.enter_async_context(relay.running())
            for who, relay in (("first", first), ("second", second)):
                if not relay.session.proof:
                    raise UserError(
                        f"No page shows that the {who} user is signed in, so nothing was compared."
                    )
            kept = list(filter(self._is_read, first.entries))
            entries = iter([*kept, *filter(self._is_read, self._pages_before(kept))])
            await run_all(*(self._read_all(entries) for _ in range(_READERS)))
            offered = {who: await self._offered_to(who) for who in self._others}
            self._prove_two_users()
            chosen = [
                each for each in self._reads if each.entry.template and selection.passes_filters(each.entry)
            ]
            await self._judge(chosen, offered)
        put_access_result(self._store, AccessResult(len(self._reads), self.broken, self._unread))

    def summary(self) -> Iterator[str]:
        folder = word(str(self._store.folder / "access"))
        yield f"Reads compared: {len(self._reads)}."
        yield f"Gave the first user's content to somebody who is not led there: {len(self.broken)}"
        for number, (name, people) in enumerate(self.broken.items(), 1):
            yield f"  {number}. {name}: {' and '.join(people)}"
        everyone = sum(NOBODY in people for people in self._shared.values())
        yield f"Set apart: {everyone} the same for everyone, {len(self._shared) - everyone} for both users."
        if self._unread:
            yield f"Not compared, for want of an answer: {len(self._unread)}"
            yield from (f"  {name}" for name in self._unread)
        yield f"The answers, and the list of those set apart: {folder}"

    def _pages_before(self, entries: list[Entry]) -> Iterator[Entry]:
        """The merged pages by which the crawl came to these. They have no template, and only show the way."""
        pages = {each.url.partition("#")[0]: each for each in self._store.records() if each.method == "GET"}
        known = {entry.record.url.partition("#")[0] for entry in entries}
        for record in (entry.record for entry in entries):
            while (page := record.page.partition("#")[0]) in pages and page not in known:
                known.add(page)
                yield Entry(record := pages[page], "")

    def _is_read(self, entry: Entry) -> bool:
        record, relay = entry.record, self._first
        return (
            record.url.startswith("http")
            and not (record.risky or record.request.header("upgrade") or record.status >= 400)
            and record.cause != "login"
            and relay.scope.contains(record.url)
            and not (relay.clearance.risk_in(record.request, record) or relay.clearance.may_create(record))
        )

    async def _ask(self, who: str, entry: Entry) -> Answer:
        relay = self._others.get(who, self._first)
        return (await relay.send(as_logged(entry.record), entry.record)).answer

    async def _read_all(self, entries: Iterator[Entry]) -> None:
        for entry in entries:
            first = await self._ask("first", entry)
            others = {who: await self._ask(who, entry) for who in self._others}
            again = await self._ask("first", entry)
            read = _Read(entry, first, content_of(first) & content_of(again), others)
            # Some servers refuse with an error, so only the first user's must be none.
            if first.status < 500 and all(each.status not in (0, 429) for each in (first, *others.values())):
                self._reads.append(read)
            else:
                self._unread.append(read.name)

    def _prove_two_users(self) -> None:
        both = [read for read in self._reads if read.first.status == 200]
        if all(read.content <= content_of(read.others[SECOND]) for read in both):
            raise UserError("Both sessions were given the same on every page, so they may be one user's.")

    async def _offered_to(self, who: str) -> set[str]:
        """The URLs that the site itself leads this user to, from its start."""
        relay = self._others[who]
        reads = {unquote(read.url): read for read in self._reads}
        starts = [url.partition("#")[0] for url in (*relay.start_urls, *relay.session.landing)]
        offered, values = set(map(unquote, starts)), set[str]()
        for url in starts:
            offered.update(_links(url, await relay.read(url)))
        visited: set[str] = set()
        while waiting := self._next_steps(reads, offered, visited):
            visited |= waiting.keys()
            for url, read in waiting.items():
                answer = read.others[who] if url in reads else await self._ask_view(relay, read, url)
                self._shown[who] |= content_of(answer)
                if answer.status < 400:
                    offered.update(_links(read.url, answer))
                    if "json" in answer.exchange.content_type:
                        values.update(text.partition("=")[2] for text in content_of(answer))
            # A page's script and forms make requests that no link shows, with ids from earlier answers.
            for url, read in reads.items():
                record = read.entry.record
                page = unquote(record.page.partition("#")[0])
                is_made = record.cause == "action" or (
                    record.cause == "load" and "html" not in record.content_type
                )
                if (
                    is_made
                    and page in visited
                    and page in reads
                    and reads[page].others[who].status == 200
                    and read.ids <= values
                ):
                    offered.add(url)
        return offered

    @staticmethod
    def _next_steps(reads: dict[str, _Read], offered: set[str], visited: set[str]) -> dict[str, _Read]:
        """Two users' links to one page often differ in their query, so views of a read count too."""
        steps = {url: reads[url] for url in offered & reads.keys()}
        by_page = defaultdict[str, list[str]](list)
        for url in offered - reads.keys():
            by_page[url.partition("?")[0]].append(url)
        for url, read in reads.items():
            if url not in offered:
                steps |= dict.fromkeys(read.views_among(by_page[url.partition("?")[0]]), read)
        return {url: read for url, read in steps.items() if url not in visited}

    async def _ask_view(self, relay: Relay, read: _Read, url: str) -> Answer:
        request = Request("GET", quote(url, safe=":/?&=@,+;"), as_logged(read.entry.record).headers)
        return (await relay.send(request, relay.originals.find(request))).answer

    async def _is_other_view(self, read: _Read, own: Set[str], who: str, offered: set[str]) -> bool:
        """Whether the user is led to the same page under another query, and this one adds little to that."""
        views, added, firsts = read.views_among(offered), own - self._shown[who], set[str]()
        for url in views:
            added -= content_of(await self._ask_view(self._others[who], read, url))
            firsts |= content_of(await self._ask_view(self._first, read, url))
        # What only the first user is shown there is that user's own, however little it is.
        return bool(views) and len(added) <= (1 - _SAME) * len(own) and not added & firsts

    async def _judge(self, reads: list[_Read], offered: dict[str, set[str]]) -> None:
        pages = [read for read in self._reads if "html" in read.first.exchange.content_type]
        counts = Counter(text for read in pages for text in read.content)
        layout = {text for text, count in counts.items() if count > max(_LAYOUT_PAGES, len(pages) / 2)}
        files: list[tuple[str, bytes]] = []
        for read in sorted(reads, key=lambda read: read.name):
            own = read.content - layout
            people = [
                who
                for who, answer in read.others.items()
                if own
                and read.first.status == answer.status < 300
                and len(own & content_of(answer)) >= _SAME * len(own)
            ]
            if not people:
                continue
            is_led = any(
                unquote(read.url) in offered[who] or _is_known(read, own, self._shown[who]) for who in people
            )
            # Such as robots.txt, or what a script merely mentions.
            is_nobodys = NOBODY in people and (
                not read.entry.record.page or read.entry.record.cause == "hint"
            )
            for who in people:
                is_led = is_led or await self._is_other_view(read, own, who, offered[who])
            if is_led or (is_nobodys and not read.ids):
                self._shared[read.name] = people
                continue
            self.broken[read.name] = people
            for who, answer in {
                "first user": read.first,
                **{who: read.others[who] for who in people},
            }.items():
                files.append((f"{len(self.broken):04}-{who.replace(' ', '-')}.txt", answer.content))
        listing = "".join(f"{name}: {' and '.join(people)}\n" for name, people in self._shared.items())
        with writing_to(folder := self._store.folder / "access"):
            for old in folder.glob("[0-9]*.txt"):
                old.unlink()
            replace_files(folder, [*files, ("set-apart.txt", listing.encode())])
