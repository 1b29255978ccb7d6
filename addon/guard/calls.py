"""What a request asks the server to do, whoever caused it. A WebSocket frame may hold several calls."""

import re
from contextlib import suppress
from functools import cached_property, lru_cache

from addon.guard.address import Address, names_a_thing
from addon.guard.frames import messages
from addon.guard.parameters import IDS, TOKENS, Parameters, leaf
from addon.guard.words import phrase
from dedup import WEBSOCKET, Parameter, Request, parameters
from dedup.operations import only_queries, operations_in
from dedup.urls import split_url

READ_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH", "QUERY"})
MAX_PARAMETERS = 5000
_OVERRIDE_HEADERS = frozenset({"x-http-method-override", "x-http-method", "x-method-override"})
_WRITE_METHODS = ("DELETE", "PUT", "PATCH", "POST")  # the most harmful first
_JSON = (("content-type", "application/json"),)
_TOP_LEVEL = re.compile(r"(?:\[\]\.)?(?:variables\.|params\.)?[^\[.]*")


class TooLarge(Exception):
    """The request has more parameters than the guard reads."""


class Call:
    def __init__(self, request: Request, message: str = "", is_event: bool = False) -> None:
        """`message` is the name of the WebSocket message whose arguments are the request's body."""
        found = parameters(request)
        if len(found) > MAX_PARAMETERS:
            raise TooLarge
        self.url, self.is_event = request.url, is_event
        operations = operations_in(found) if request.body or "query" in request.url else []
        if any(each.protocol == "json-rpc" for each in operations):
            found = [each for each in found if each.name not in ("id", "[].id")]  # the call's, not a record's
        self.parameters = given = Parameters(found)
        overrides = [value for name, value in request.headers if name.lower() in _OVERRIDE_HEADERS]
        methods = {each.upper() for each in (request.method, *overrides, *given.values("override"))}
        self.method = next((each for each in _WRITE_METHODS if each in methods), request.method)
        self.is_query = self.method in ("GET", "POST") and only_queries(operations)
        mutations = [each for each in operations if each.protocol == "graphql" and not only_queries([each])]
        mutates = any(each.kind == "mutation" for each in mutations) or (
            bool(mutations) and any(each.value.lstrip().startswith("mutation") for each in found)
        )
        self.writes = mutates or not (self.method in READ_METHODS or self.is_query)
        # A mutation's verb may sit below a namespace: mutation { item(id: 7) { delete } }.
        self.nested = sorted(name for each in mutations for name in each.selection)
        called = (name for each in operations for name in each.names)
        actions = (value for value in given.values("action", "command") if " " not in value.strip())
        self.names = tuple(dict.fromkeys(filter(None, (message, *called, *actions))))
        pages = (
            each.value for each in given.of("view") if leaf(each.name) == each.name and _is_route(each.value)
        )
        self._routes = [*given.values("route"), *pages]
        self.address = Address(split_url(request.url)[1], self._routes, self.names)

    @property
    def names_record(self) -> bool:
        return self.address.has_record or self.parameters.has(*IDS)

    @property
    def is_aimed(self) -> bool:
        """Whether a verb in it would have something to act on, or the proof that acting needs."""
        return self.names_record or self.parameters.has(*TOKENS)

    @cached_property
    def own_ids(self) -> list[Parameter]:
        """`id`, or `item_id` sent to /items; `post_id` sent to /comments only refers to a record."""
        subjects = {word.text.removesuffix("s") for word in self.address.last.words}
        references = self.parameters.of("reference")
        own = [each for each in references if re.sub(r"[_-]?id$", "", leaf(each.name).lower()) in subjects]
        return self.parameters.of("record") + own

    @property
    def adds_record(self) -> bool:
        """As /cart/add/7 does, while /projects/7/add only opens a form."""
        adds = any(words.says("add") for words in self.address.verbs)
        by_name = (phrase(each.name) for each in self.parameters.all if each.value.isdecimal())  # ?add=7
        at_record = self.address.ends_in_record or bool(self.own_ids)
        return (adds and at_record) or any(words.starts_with("add") for words in by_name)

    @property
    def only_pages(self) -> bool:
        """Whether it carries nothing but a page's number, an order or the like, and so nothing to store."""
        given = self.parameters
        brief = not any(" " in value for value in given.values("view"))  # `query` may hold a program
        return given.has_only("view", "unset") and brief and not (self.names or self.address.ends_in_record)

    @cached_property
    def shows(self) -> bool:
        """Whether its address alone says that a GET shows something: /orders, /orders/7, /orders/7/edit."""
        address = self.address
        if address.opens or self.adds_record:
            return not (self.adds_record or (address.applied and address.applied.starts_with("agree")))
        if address.applied:
            return names_a_thing(address.applied) and not address.actions
        listed = address.last.ends_with("plural") and not self.own_ids
        return address.is_noun and (listed or not self.parameters.has(*IDS))

    @cached_property
    def function(self) -> str:
        """Its route with its selectors, as in "POST https://shop.test/orders/{id} refund".

        One script may serve many functions with no parameter that is known to select. So the names of the
        ids count too or, where there are none and nothing selects, those of all parameters.
        """
        route = "/".join("{id}" if each.record else each.text for each in self.address.path)
        selectors = [*self.names, *self._routes]
        others = [] if selectors else self.parameters.of("data", "filter", "code")
        given = self.parameters.of(*IDS) or others
        names = sorted({re.sub(r"\d+", "", _TOP_LEVEL.match(each.name)[0]) + "=" for each in given})  # type: ignore[index]
        return " ".join((self.method, f"{split_url(self.url)[0]}/{route}", *selectors, *names))


def _is_route(value: str) -> bool:
    """?page=logout.php and ?q=user/logout name pages, though their parameters mostly choose a view."""
    return bool(re.fullmatch(r"[\w-]+([/.][\w-]+)+", value))


@lru_cache(maxsize=32)  # the guard, the memory and the recorder ask about one request in turn
def calls_in(request: Request) -> tuple[Call, ...]:
    """None at all for a frame that only serves its protocol. Raises TooLarge."""
    if request.method != WEBSOCKET and not (request.method == "POST" and "transport=polling" in request.url):
        return (Call(request),)
    socket = split_url(request.url)[0]
    return tuple(
        Call(Request("POST", socket, _JSON, each.body), each.name, each.is_event)
        for each in messages(request.body)
    )


def calls_of(request: Request) -> tuple[Call, ...]:
    """The same, with none for a request that is too large."""
    with suppress(TooLarge):
        return calls_in(request)
    return ()


@lru_cache(maxsize=4096)
def only_shows(url: str, guessed: bool) -> bool:
    """Whether a GET reads whatever its control may say. A link that names no record is taken to."""
    return any(call.shows or not (guessed or call.names_record) for call in calls_of(Request("GET", url)))
