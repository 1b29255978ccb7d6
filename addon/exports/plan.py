"""The runs of sqlmap that test each input of each function once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote_plus

from addon.formats.burp import XML_HEAD, XML_TAIL, burp_item
from addon.formats.nested import from_base64, json_paths
from addon.formats.paths import marked_url
from addon.formats.raw import raw_request
from addon.formats.sqlmap import harmless
from addon.guard.parameters import role_of
from addon.protocol.records import Entry
from dedup import Parameter, Request, Rules, parameters
from dedup.spelling import Speller
from dedup.urls import split_url

# Without these, sqlmap stops at a request's first injection, and leaves JSON in a parameter whole.
SQLMAP_ANSWERS = "--answers=keep testing the others=Y,inject inside=Y,really sure that you want to continue=Y"


class Target(NamedTuple):
    """One run of sqlmap."""

    entry: Entry
    ending: str  # of its name, where a request has several runs
    request: Request
    inputs: tuple[str, ...]
    options: tuple[str, ...] = ()

    @property
    def file(self) -> bytes:
        """A Burp item, in base64: in a raw file, sqlmap takes some phrases for other targets."""
        return XML_HEAD + burp_item(self.entry, raw_request(self.request, absolute=True)) + XML_TAIL


def with_marked_path(entry: Entry, request: Request) -> Request:
    """Given a `*`, sqlmap tests nothing else. So a path's variables are marked in a second copy."""
    return Request(request.method, marked_url(entry, request.url), request.headers, request.body)


def cookie_target(entry: Entry, name: str) -> Target:
    """Below --level 2, sqlmap takes -p only for all cookies at once."""
    request = harmless(entry.record.request)
    others = {pair.partition("=")[0].strip() for pair in request.header("cookie").split(";")} - {name}
    return Target(
        entry, "-cookie", request, (f"cookie {name}",), ("-p", "cookie", *_listed("--skip", others))
    )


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


def _listed(flag: str, names: Iterable[str]) -> tuple[str, ...]:
    usable = sorted({name for name in names if name.isprintable() and name and "," not in name})
    return (f"{flag}={','.join(usable)}",) if usable else ()


def _sqlmap_name(parameter: Parameter) -> str:
    is_path = parameter.place in ("json", "xml")
    return parameter.name.rpartition(".")[2].removesuffix("[]") if is_path else parameter.name


def _targets_of(entry: Entry, tested: _Tested) -> Iterator[Target]:
    request = harmless(entry.record.request)
    found = parameters(request)
    # sqlmap takes no bare word, as in ?print, for a parameter.
    bare = {("query", unquote_plus(pair)) for pair in split_url(request.url)[2].split("&") if "=" not in pair}
    inputs = [each for each in found if role_of(each.name) != "csrf" and each[:2] not in bare]
    new = tested.new_among(entry, [*(each[:2] for each in inputs), *[("path", "")] * bool(entry.variables)])
    inputs = [each for each in inputs if each[:2] in new]
    packed = {
        name: text
        for place, name, value in inputs
        if place in ("query", "form") and (text := from_base64(value))
    }
    if plain := {_sqlmap_name(each) for each in inputs if not json_paths(packed.get(each.name, ""))}:
        skipped = _listed("--skip", set(map(_sqlmap_name, found)) - plain)
        yield Target(entry, "", request, tuple(sorted(plain)), skipped)
    if options := _listed("--base64", packed):
        skipped = _listed("--skip", set(map(_sqlmap_name, found)) - set(packed))
        yield Target(entry, "-base64", request, tuple(packed), (*options, *skipped))
    if ("path", "") in new:
        yield Target(entry, "-path", with_marked_path(entry, request), ("the path",))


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
