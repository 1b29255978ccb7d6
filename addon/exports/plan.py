"""The runs of sqlmap that test each input of each function once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus

from addon.exports.unpacking import Unpacked
from addon.formats.burp import XML_HEAD, XML_TAIL, burp_item
from addon.formats.paths import marked_url
from addon.formats.raw import raw_request
from addon.formats.sqlmap import harmless
from addon.guard.parameters import role_of
from addon.protocol.records import Entry
from dedup import Parameter, Request, Rules, parameters
from dedup.spelling import Speller
from dedup.urls import split_url

# Without these, sqlmap stops at a request's first injection, leaves XML in a parameter whole, and tests a
# path that has no variable.
SQLMAP_ANSWERS = (
    "--answers=keep testing the others=Y,has boundaries=Y,really sure that you want to continue=Y,"
    "try URI injections=N"
)


class Target(NamedTuple):
    """One run of sqlmap."""

    entry: Entry
    ending: str  # of its name, where a request has several runs
    request: Request
    inputs: tuple[str, ...]
    options: tuple[str, ...] = ()
    skipped: frozenset[str] = frozenset()

    @property
    def is_unpacked(self) -> bool:
        """Whether sqlmap needs the script that packs its nested values again."""
        return self.ending == "-nested"

    def name_for(self, point: str) -> str:
        """sqlmap's name for an input, unless it was shown the input in another place or by a mark."""
        if self.ending == "-cookie":
            return self.inputs[0]
        return point.replace("(GET)", "(nested)") if self.is_unpacked else point

    @property
    def file(self) -> bytes:
        """A Burp item, in base64: in a raw file, sqlmap takes some phrases for other targets."""
        return XML_HEAD + burp_item(self.entry, raw_request(self.request, absolute=True)) + XML_TAIL


def with_marked_path(entry: Entry, request: Request) -> Request:
    """Given a `*`, sqlmap may test nothing else. So a path's variables are marked in a second copy."""
    return Request(request.method, marked_url(entry, request.url), request.headers, request.body)


def cookie_target(entry: Entry, name: str) -> Target:
    """Below --level 2, sqlmap tests a cookie only if it is marked."""
    request = harmless(entry.record.request)
    pair = re.compile(rf"(?:^|;\s*){re.escape(name)}=[^;]*")
    headers = tuple(
        (key, pair.sub(r"\g<0>*", value) if key.lower() == "cookie" else value)
        for key, value in request.headers
    )
    marked = Request(request.method, request.url, headers, request.body)
    return Target(entry, "-cookie", marked, (f"cookie {name}",), skipped=_names_in(request))


class _Tested:
    def __init__(self, rules: Rules) -> None:
        self._speller = Speller(rules)
        self._words: defaultdict[object, list[dict[str, str]]] = defaultdict(list)

    def new_among(self, entry: Entry, inputs: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
        """A word, as in ?view=list, may select a function. So one that differs makes an input new."""
        fields = self._speller.of_request(entry.record.request).fields
        function = (
            split_url(entry.template)[:2],
            frozenset(each for each in fields if each.role in ("selector", "pinned")),
        )
        words, new = {each.name: each.value for each in fields if each.role == "word"}, set()
        for each in inputs:
            earlier = self._words[function, each]
            if not any(all(words.get(name, word) == word for name, word in old.items()) for old in earlier):
                earlier.append(words)
                new.add(each)
        return new


def skip_option(names: Iterable[str]) -> tuple[str, ...]:
    usable = sorted({name for name in names if name.isprintable() and name and "," not in name})
    return (f"--skip={','.join(usable)}",) if usable else ()


def _sqlmap_name(parameter: Parameter) -> str:
    is_path = parameter.place in ("json", "xml")
    return parameter.name.rpartition(".")[2].removesuffix("[]") if is_path else parameter.name


def _names_in(request: Request) -> frozenset[str]:
    return frozenset(map(_sqlmap_name, parameters(request)))


def _targets_of(entry: Entry, tested: _Tested) -> Iterator[Target]:
    request = harmless(entry.record.request)
    found = parameters(request)
    # sqlmap takes no bare word, as in ?print, for a parameter.
    bare = {("query", unquote_plus(pair)) for pair in split_url(request.url)[2].split("&") if "=" not in pair}
    inputs = [each for each in found if role_of(each.name) != "csrf" and each[:2] not in bare]
    new = tested.new_among(entry, [*(each[:2] for each in inputs), *[("path", "")] * bool(entry.variables)])
    inputs = [each for each in inputs if each[:2] in new]
    if plain := set(map(_sqlmap_name, inputs)):
        yield Target(entry, "", request, tuple(sorted(plain)), skipped=_names_in(request) - plain)
    unpacked = Unpacked(request)
    if nested := tested.new_among(entry, (("nested", name) for name in unpacked.inputs)):
        names = tuple(sorted(name for _, name in nested))
        yield Target(entry, "-nested", unpacked.request_for(names), names, ("-p", ",".join(names)))
    if ("path", "") in new:
        yield Target(
            entry, "-path", with_marked_path(entry, request), ("the path",), skipped=_names_in(request)
        )


def scan_plan(entries: Iterable[Entry], rules: Rules) -> list[Target]:
    """Where several requests have an input, it is tested in the one that was answered best."""
    tested = _Tested(rules)
    ranked = sorted(enumerate(entries), key=lambda pair: -pair[1].record.merit)
    planned = [(index, target) for index, entry in ranked for target in _targets_of(entry, tested)]
    return [target for _, target in sorted(planned, key=lambda pair: pair[0])]


def promise(target: Target) -> tuple[int, bool, int]:
    """Lower is better: answered well, with an input that is likely to reach a query, and quick."""
    record = target.entry.record
    looks_up = target.ending == "-path" or any(
        value.isdigit() or role_of(name) in ("record", "reference", "filter", "view")
        for _, name, value in parameters(record.request)
    )
    return -record.merit, not looks_up, len(target.inputs)
