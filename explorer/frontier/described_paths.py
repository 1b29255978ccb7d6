"""Puts the ids of real records, which belong together, into a request from an API description."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

import msgspec

from addon.protocol.page_model import Hint, Identifiers
from dedup.urls import split_url
from dedup.vocabulary import words_of
from explorer.frontier.known_records import KnownRecords, Variable, resource_of

_SLOT = re.compile(r"([^{}]*)\{([^{}:]+):(\w*)\}([^{}]*)")
_MOST_TRIES = 4  # records for each variable


class Slot(NamedTuple):
    """A segment of the path that holds a variable."""

    position: int
    variable: Variable
    before: str
    after: str
    route: str  # the path down to it, which is the same in every operation that has it


class Filled(NamedTuple):
    segments: list[str]
    is_whole: bool
    has_other_field: bool = False  # the record of its last variable has one more value that might fit


class DescribedPath:
    def __init__(self, hint: Hint) -> None:
        self._hint = hint
        origin, path, self._query, _ = split_url(hint.url)
        self._samples = [origin, *path.split("/")[1:]]
        described, shapes = hint.template.split("/")[1:], list(self._samples)
        self.slots: list[Slot] = []
        for position, segment in enumerate(described, len(shapes) - len(described)):
            if position > 0 and (found := _SLOT.fullmatch(segment)):
                shapes[position] = "{}"
                route = "/".join(shapes[: position + 1])
                self.slots.append(Slot(position, Variable(found[2], found[3]), found[1], found[4], route))
        self.route = "/".join(shapes).rstrip("/")

    def fill(
        self, known: KnownRecords, wrong: Counter[str], ask: Callable[[str, Slot], bool]
    ) -> Filled | None:
        """None while a list is awaited. `ask` says whether the list at an address is on its way.

        `wrong` counts, for each slot's route, the fields that the server has not accepted there.
        """
        partial = Filled(self._samples, is_whole=False)
        for found in self._fillings(self._samples, 0, None, known, wrong, ask):
            if found is None or found.is_whole:
                return found
            partial = found if partial.segments is self._samples else partial
        return partial

    def hint(self, filled: Filled, known: KnownRecords) -> Hint:
        """Ids in its query and its JSON body are made real too."""
        url, body = "/".join(filled.segments), self._hint.body
        pairs = parse_qsl(self._query, keep_blank_values=True)
        real = [(name, _with_real_ids(name, value, url, known)) for name, value in pairs]
        query = self._query if real == pairs else urlencode(real)
        with suppress(msgspec.DecodeError, RecursionError):
            if (changed := _with_real_ids("", sample := msgspec.json.decode(body), url, known)) != sample:
                body = msgspec.json.encode(changed)
        return msgspec.structs.replace(self._hint, url=url + (query and f"?{query}"), body=body, template="")

    def _fillings(
        self,
        segments: list[str],
        number: int,
        previous: Identifiers | None,
        known: KnownRecords,
        wrong: Counter[str],
        ask: Callable[[str, Slot], bool],
    ) -> Iterator[Filled | None]:
        if number == len(self.slots):
            yield Filled(segments, is_whole=True)
            return
        slot = self.slots[number]
        address = "/".join(segments[: slot.position])
        records: Any = known.at(address)
        if previous and self.slots[number - 1].position == slot.position - 1:
            records = [previous]  # /repos/{owner}/{repo} names one record
        elif records is None and ask(address, slot):
            yield None
        elif records is None:
            resources = dict.fromkeys((resource_of(address), slot.variable.resource))
            records = chain.from_iterable(known.of(resource, address) for resource in resources)
        for record in islice(records or (), _MOST_TRIES):
            if values := slot.variable.values_in(record):
                value = quote(values[wrong[slot.route] % len(values)], safe="")
                real = [
                    *segments[: slot.position],
                    slot.before + value + slot.after,
                    *segments[slot.position + 1 :],
                ]
                has_other = slot is self.slots[-1] and wrong[slot.route] + 1 < len(values)
                for found in self._fillings(real, number + 1, record, known, wrong, ask):
                    yield found and found._replace(has_other_field=found.has_other_field or has_other)
        yield Filled(segments, is_whole=False)


def _with_real_ids(name: str, sample: Any, near: str, known: KnownRecords) -> Any:
    if isinstance(sample, dict):
        return {key: _with_real_ids(key, value, near, known) for key, value in sample.items()}
    if isinstance(sample, list):
        return [_with_real_ids(name.removesuffix("s"), item, near, known) for item in sample]
    words = words_of(name)
    if len(words) < 2 or words[-1] not in ("id", "uuid", "slug") or type(sample) not in (str, int):
        return sample
    variable = Variable(name, "integer" if isinstance(sample, int) else "")
    values = (value for record in known.of(variable.resource, near) for value in variable.values_in(record))
    return type(sample)(next(values, sample))
