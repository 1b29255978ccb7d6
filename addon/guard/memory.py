"""What is known about each function. It is worked out from the records, so it lasts as they do."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Self
from urllib.parse import urljoin

from addon.guard.address import segments
from addon.guard.calls import Call, calls_of
from addon.guard.owned.ledger import Ledger
from addon.guard.parameters import IDS
from addon.protocol.creation import OWN_RECORD, Creation
from addon.protocol.records import Lesson, Record
from addon.protocol.risks import rank
from dedup.request import header_value
from dedup.urls import split_url

REMEMBERED = "remembered"
ANSWERED_AS_WRITE = "answered-as-write"
# These rules find harm in a request's cause, so the same request could come again with no sign of it.
_TEACHING_HARM = frozenset({"control", "dialog", "confirmation", "filled-form", "switch", REMEMBERED})
_TEACHING_LOAD = frozenset({"load-read", "page-load"})
BUT_OURS = ", but its record is ours"
_BEFORE = "it was held before, because "


def harm_key(call: Call) -> str:
    """A "Delete" that leads to /orders/7 speaks for that address, and not for every order's page."""
    is_page = call.shows and not call.writes and (call.address.opens or not call.parameters.has(*IDS))
    return f"{call.method} {call.url.partition('#')[0]}" if is_page else call.function


def answered_as_write(record: Record, marker: str) -> bool:
    """Whether the server answered 201, or sent what may be a write on to a record that it did not name."""
    if not 301 <= record.status <= 303:
        return record.status == 201
    typed = bool(marker) and marker in record.url.lower()
    if not any(call.writes or typed or call.address.last.says("create") for call in calls_of(record.request)):
        return False
    with suppress(ValueError):
        _, path, query, _ = split_url(urljoin(record.url, header_value(record.response_headers, "location")))
        ids = [each.text for each in segments(path) if each.record]
        ids += [value for name, _, value in (p.partition("=") for p in query.split("&")) if name == "id"]
        named = f"{record.url} {record.page} {record.body.decode(errors='replace')}"
        known = set(named.translate(str.maketrans('/?&=":,', "       ")).split())
        return any(each not in known for each in ids)
    return False


def _is_search(record: Record) -> bool:
    """A search box's "Reset" sounds like an edit, and calls the function that its "Search" has read."""
    return record.method == "GET" and record.status == 200 and record.cause_again.form == "search"


class Memory:
    def __init__(self) -> None:
        self.lessons: list[Lesson] = []  # in the order in which they were learnt
        self._known: dict[str, dict[str, Lesson]] = {"harm": {}, "loaded": {}, "creates": {}}
        self.ledger = Ledger()

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        memory = cls()
        for record in records:
            memory.learn(record)
        return memory

    def teach(self, lessons: Iterable[Lesson]) -> None:
        for lesson in lessons:
            if lesson.creation:
                self.ledger.enter(lesson.creation)
                self.lessons.append(lesson)
                continue
            known = self._known[lesson.fact].get(lesson.key)
            if known is None or rank(lesson.risk) < rank(known.risk):
                self._known[lesson.fact][lesson.key] = lesson
                self.lessons.append(lesson)

    def note_creation(self, creation: Creation) -> Creation:
        """Returns all that is known of it by now."""
        self.teach([Lesson("created", creation.key, creation=creation)])
        return self.ledger.creations[creation.key]

    def learn(self, record: Record) -> None:
        if record.cause != "hint" or record.status == 200:  # a guess shows nothing until it is answered
            self.ledger.note_url(record.url, record.time)
        if record.outcome == "held" and record.body:
            self.ledger.note_held(record)
        teaches = record.rule in _TEACHING_HARM or (record.rule == OWN_RECORD and record.risk)
        # The shell of a #/route serves every other route too.
        if teaches and "#" not in record.url:
            reason = _BEFORE + record.reason.removeprefix(_BEFORE).partition(BUT_OURS)[0]
            risk = record.risk or "unexplained"
            self.teach(Lesson("harm", harm_key(call), risk, reason) for call in calls_of(record.request))
        elif record.rule in _TEACHING_LOAD and record.outcome == "delivered":
            self.teach(Lesson("loaded", call.function) for call in calls_of(record.request))
        elif record.rule == ANSWERED_AS_WRITE:
            self.teach(Lesson("creates", call.function) for call in calls_of(record.request))

    def apply(self, record: Record) -> bool:
        """Gives a record the harm that is known of its function. Returns whether that changed it."""
        changed = False
        for call in calls_of(record.request) if self._known["harm"] and record.rule != OWN_RECORD else ():
            if not (lesson := self.harm_of(call)) or (lesson.risk == "edit" and _is_search(record)):
                continue
            # An equal risk is replaced too if the record could not teach it after a restart.
            if rank(lesson.risk) < rank(record.risk) + (record.rule not in _TEACHING_HARM):
                record.risk, record.rule, record.reason = lesson.risk, REMEMBERED, lesson.reason
                changed = True
        return changed

    def harm_of(self, call: Call) -> Lesson | None:
        return self._known["harm"].get(harm_key(call)) if self._known["harm"] else None

    def is_loaded(self, call: Call) -> bool:
        return bool(self._known["loaded"]) and call.function in self._known["loaded"]

    def has_created(self, call: Call) -> bool:
        return bool(self._known["creates"]) and call.function in self._known["creates"]
