"""The harm that the words of an address, a parameter or a control speak of."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from addon.guard.address import TITLE_WORDS, Segment, reads, segments
from addon.guard.facts import Facts, lines
from addon.guard.parameters import IDS, TOKENS, leaf
from addon.guard.words import Phrase, Word, phrase
from addon.protocol.cause import Control
from dedup.urls import split_url


class Harm(NamedTuple):
    risk: str
    reason: str


class Reach(IntEnum):
    """How much a request must be able to do before a word counts against it."""

    DESTROYS = 0  # nothing: even a plain link to "Delete" is held
    ANY = 1
    RECORD = 2  # it names a record
    WRITE = 3


_CLASSES = {
    "sign-out": ("sign-out", Reach.DESTROYS),
    "delete": ("delete", Reach.DESTROYS),
    "operate": ("admin", Reach.ANY),
    "toggle": ("edit", Reach.ANY),
    "discard": ("delete", Reach.RECORD),
    "change": ("edit", Reach.RECORD),
    "edit": ("edit", Reach.WRITE),
    "credentials": ("credentials", Reach.WRITE),
    "payment": ("payment", Reach.WRITE),
    "admin": ("admin", Reach.WRITE),
    "sign-in": ("sign-in", Reach.WRITE),
}
_CROSS = re.compile(r"\s*[xX]\s*")


def _in_words(words: tuple[Word, ...], reach: Reach, source: str) -> Iterator[Harm]:
    for word in words:
        for name in word.classes.intersection(_CLASSES):
            risk, needed = _CLASSES[name]
            if needed <= reach:
                yield Harm(risk, f"{source} says {word.text.replace('_', ' ')!r}")


def _reach(facts: Facts) -> Reach:
    if facts.writes and not (facts.address.reads or (facts.on_load and facts.call.only_pages)):
        return Reach.WRITE
    aimed = facts.call.is_aimed if facts.carries_form else facts.has_input
    return Reach.RECORD if aimed else Reach.ANY


def _only_names_script(segment: Segment, facts: Facts) -> bool:
    """As edit-tags.php does, when a blank form goes to it with action=add-tag."""
    address = facts.address
    kinds = {word.text.removesuffix("s") for word in segment.words.words}
    adds = bool(address.actions) and all(
        words.starts_with("add") and words.words[-1].text in kinds for words in address.actions
    )
    is_blank = facts.cause.form == "blank" and bool(facts.marked) and not address.has_record
    harmful = segment.words.classes.intersection(_CLASSES)
    return adds and is_blank and harmful == {"edit"} and segment.words.ends_with("plural")


def in_address(facts: Facts) -> Iterator[Harm]:
    """Words such as "delete" count wherever they stand, and words such as "archive" where a verb would."""
    address, reach = facts.address, _reach(facts)
    if facts.is_asset:
        for folder in address.path[-2:-1] if facts.navigation else ():  # /files/delete/photo.jpg
            yield from _in_words(folder.words.words, Reach.DESTROYS, "the URL")
        return
    titles_count = facts.writes or facts.parameters.has(*IDS, *TOKENS)
    for segment in address.segments:
        if (titles_count or not segment.title) and not _only_names_script(segment, facts):
            anywhere = reach if reach == Reach.WRITE else Reach.ANY
            yield from _in_words(segment.words.words, anywhere, "the URL")
    if not address.last.ends_with("plural"):
        yield from _in_words(address.last.words, reach, "the URL")
    for words in address.actions:
        yield from _in_words(words.words, Reach.ANY if reads(words) else reach, "the action")
    for name in facts.call.nested:
        yield from _in_words(phrase(name).words, Reach.DESTROYS, "the operation")
    if facts.on_load and facts.writes:  # a page may do what its address says
        for segment in segments(f"{split_url(facts.request.header('referer'))[1]}/{facts.cause.fragment}"):
            if not segment.title:
                yield from _in_words(segment.words.words, Reach.ANY, "the page's address")


def in_parameters(facts: Facts) -> Iterator[Harm]:
    """A name may be a command (?delete=7, ?hide=3), and so may a value (?what=remove, button=Drop)."""
    given, reach = facts.parameters, _reach(facts)
    for each in given.of("data", "reference", "rows"):
        name, source = phrase(leaf(each.name)), f"the parameter {each.name!r}"
        # A pressed button often sends its label under its own name.
        commanding = len(name.words) == 1 and (not facts.carries_form or name == phrase(each.value))
        if len(name.words) < TITLE_WORDS:
            counted = min(reach, Reach.RECORD) if commanding else Reach.DESTROYS
            yield from _in_words(name.words, counted, source)
        if len(each.value) < 30 and each not in facts.marked and len(phrase(each.value).words) == 1:
            yield from _in_words(phrase(each.value).words, Reach.DESTROYS, f"the value of {each.name!r}")
    for each in given.of("button", "action", "command"):
        if not phrase(each.value).says("view"):
            yield from _in_words(phrase(each.value).words, min(reach, Reach.RECORD), f"{each.name!r}")


def _in_control(control: Control, label: list[Phrase], reach: Reach, source: str) -> Iterator[Harm]:
    for line in label:
        if not (line.says("view") and len(line.words) <= TITLE_WORDS):
            opens = reads(line) or (reach < Reach.WRITE and line.starts_with("edit"))
            yield from _in_words(line.words, min(reach, Reach.ANY) if opens else reach, source)
    if reach >= Reach.RECORD and _CROSS.fullmatch(control.label):
        yield Harm("delete", f"{source} is a cross")
    # Classes say "toggle" or "hide" of the looks, so only the plainest words count in them.
    marks, source = phrase(control.marks), f"the name or icon of {source}"
    yield from _in_words(marks.words, Reach.DESTROYS, source)
    if marks.says("delete-icon") and (reach >= Reach.RECORD or not any(line.words for line in label)):
        yield Harm("delete", f"{source} shows a bin or a cross")


def _control_reach(facts: Facts) -> Reach:
    """Links back to a list say "Reset" or "Cancel", and links to products say "Star Wars"."""
    if facts.writes or not facts.navigation or facts.parameters.has(*TOKENS):
        return _reach(facts)
    if facts.call.shows:  # but one word alone is no title
        is_command = facts.call.names_record and all(len(line.words) == 1 for line in facts.label[:1])
        return Reach.ANY if is_command else Reach.DESTROYS
    return Reach.ANY if facts.address.is_noun else _reach(facts)


def is_title(line: Phrase, facts: Facts) -> bool:
    """A long label on a link is mostly the name of what it leads to: "How to delete your account"."""
    linked = facts.navigation and not facts.writes and facts.control.element != "button"
    return linked and len(line.words) >= TITLE_WORDS and not line.starts_with("agree")


def in_control(facts: Facts) -> Iterator[Harm]:
    label = [line for line in facts.label if not is_title(line, facts)]
    yield from _in_control(facts.control, label, _control_reach(facts), "the control")


def in_title(facts: Facts) -> Iterator[Harm]:
    """A command has its verb first or, in German, last. /issues/7 shows an issue whatever its title."""
    if facts.parameters.has(*IDS, *TOKENS) or not facts.call.shows:
        for name in facts.names:
            yield from _in_words(phrase(name).words, Reach.DESTROYS, "the link")
        for line in facts.label:
            if is_title(line, facts):
                reach = _control_reach(facts) if facts.has_input else Reach.DESTROYS
                yield from _in_words((line.words[0], line.words[-1]), reach, "the link")
                if facts.call.names_record and not is_title(facts.label[0], facts):
                    yield from _in_words(line.words, Reach.DESTROYS, "the link's tooltip")


def in_surroundings(facts: Facts) -> Iterator[Harm]:
    """What a "Yes" agrees to: the question of its dialog, or the control that opened the dialog."""
    agrees = facts.label_says("agree", "advance", "save") or not facts.label
    if facts.view_role or not (facts.writes or ((agrees or facts.has_input) and not facts.call.shows)):
        return
    reach, context = _reach(facts), phrase(facts.control.context)
    short = len(context.words) <= TITLE_WORDS
    yield from _in_words(context.words, reach if short else Reach.DESTROYS, "its dialog or form")
    for distance, opener in enumerate(reversed(facts.cause.earlier)):
        counted = reach if distance < 2 else Reach.DESTROYS
        yield from _in_control(opener, lines(opener), counted, "a control before it")


def in_control_alone(control: Control) -> list[Harm]:
    short = [line for line in lines(control) if control.element == "button" or len(line.words) < TITLE_WORDS]
    return list(_in_control(control, short, Reach.ANY, "the control"))
