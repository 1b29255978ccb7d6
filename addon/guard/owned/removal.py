"""The requests that may delete a record of ours, and the proof that each of them must pass."""

import re
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from addon.guard.judge import Guard
from addon.guard.memory import Memory
from addon.guard.owned.naming import Naming, is_kin, listed, naming_of, nouns
from addon.guard.owned.pages import Offer, Page
from addon.guard.owned.rows import only_shows
from addon.guard.parameters import leaf
from addon.guard.words import phrase
from addon.protocol.cause import Cause
from addon.protocol.creation import OWN_RECORD, Creation
from addon.protocol.policy import Policy
from dedup import Request

_LIST = re.compile(rb'\[\s*("?[\w-]+"?)(?:\s*,\s*"?[\w-]+"?)+\s*\]')


class Removal:
    def __init__(self, policy: Policy, memory: Memory) -> None:
        """Whatever else the user allows, only the proof sends a delete."""
        writes = "none" if policy.writes == "none" else "safe"
        self._guard = Guard(
            structs.replace(policy, writes=writes, allow=(), risks=(), cleans_up=True), memory
        )
        self._ledger, self._marker = memory.ledger, policy.marker

    def owner_of(self, request: Request) -> Creation | None:
        naming = naming_of(request, self._marker)
        return self._ledger.subject_among(naming.subjects) if naming else None

    def deletes(self, request: Request, cause: Cause, creation: Creation) -> bool:
        owner = self.owner_of(request)
        if owner is None or owner.key != creation.key:
            return False
        verdict = self._guard.judge(request, cause)
        return (verdict.deliver, verdict.rule, verdict.risk) == (True, OWN_RECORD, "delete")

    def unlikelihood(self, request: Request, asks_name: bool) -> tuple[bool, bool]:
        """Lowest for one that deletes the whole record, by its address or since it asks for the name."""
        naming = naming_of(request, self._marker)
        is_whole = asks_name or (naming is not None and naming.deletes_whole)
        return not is_whole, not (naming and naming.call.address.says("delete"))

    def reads_kind_of(self, request: Request, creation: Creation) -> bool:
        naming = naming_of(request, self._marker)
        return naming is not None and naming.resource in (
            creation.resource,
            *(id.resource for id in creation.ids),
        )

    def may_list(self, request: Request, creation: Creation) -> bool:
        """Whether it reads a list of a kindred resource, as /admin/comments is for /notes/5/comments."""
        naming = naming_of(request, self._marker)
        return naming is not None and not naming.subjects and is_kin(naming.resource, creation.resource)

    def reads_within(self, request: Request, creation: Creation) -> bool:
        """As /notes/5/files and /notes/5/settings do, but not /notes/5/ship."""
        naming = naming_of(request, self._marker)
        is_inner = naming and naming.in_path and naming.in_path[-1] in creation.ids and naming.tail
        return bool(is_inner and naming and naming.call.shows) and only_shows(request, self._marker)

    def token_in(self, request: Request) -> list[tuple[str, str]]:
        naming = naming_of(request, self._marker)
        return [each[1:] for each in naming.call.parameters.of("csrf")] if naming else []

    def has_own_path(self, creation: Creation) -> bool:
        """A DELETE of /notes?id=5 may empty the collection, if only a GET reads the filter."""
        naming = naming_of(Request("GET", creation.address), self._marker) if creation.address else None
        return bool(naming and naming.in_path and naming.in_path[-1] in creation.ids and not naming.tail)

    def offers(self, url: str, body: bytes) -> Iterator[Offer]:
        return Page(url, body, self._marker, scripted=True).offers()

    def aimed_at(self, creation: Creation, delete: Request) -> Iterator[Request]:
        """A sibling's request, with our id in each of the places where the sibling's stands."""
        delete = replace(delete, body=_LIST.sub(rb"[\1]", delete.body))
        naming = naming_of(delete, self._marker)
        if naming is None or (set(naming.subjects).isdisjoint(creation.ids) and _describes_record(naming)):
            return
        for old in naming.subjects:
            alike = (id.value for id in creation.ids if id.resource == old.resource)
            for new in (each for each in alike if each.isdecimal() == old.value.isdecimal()):
                pattern = rf"(?<![\d.]){re.escape(old.value)}(?!\d)"
                for found in re.finditer(pattern, delete.url, re.IGNORECASE):
                    yield replace(delete, url=delete.url[: found.start()] + new + delete.url[found.end() :])
                for place in re.finditer(pattern.encode(), delete.body, re.IGNORECASE):
                    yield replace(
                        delete, body=delete.body[: place.start()] + new.encode() + delete.body[place.end() :]
                    )


def _describes_record(naming: Naming) -> bool:
    """Whether it has a name or a file beside the id. The server may go by that."""
    given = (
        each for each in naming.call.parameters.of("data", "filter") if leaf(each.name) not in listed("kind")
    )
    values = (each.value for each in given if each.value.lower() not in ("true", "on", "ok"))
    return any(nouns(value) and not phrase(value).says("delete", "discard", "agree") for value in values)
