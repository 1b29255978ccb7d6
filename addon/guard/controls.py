"""What a control, and the dialog around it, says about the request that it causes."""

import re
from functools import lru_cache
from typing import NamedTuple

from addon.cause import Cause, Control
from addon.guard.harm import Harm, Strength, commanded, mentioned, strongest, subject
from addon.guard.lexicon import Phrase, phrase

_INTENTS = frozenset({"read", "create", "advance", "save", "assent", "send"})
_TITLE_WORDS = 4
_CROSS = re.compile(r"\b(times|xmark|cross|x-(lg|circle|mark))\b")
_SWITCH = re.compile(r"toggle(?![ =](modal|dropdown|collapse|tab|pill|tooltip|popover|offcanvas))", re.I)
_MARKED_INTENTS = {"add": "create", "create": "create", "plus": "create", "next": "advance", "tab": "read"}


class Meaning(NamedTuple):
    harm: Harm | None = None
    # Of _INTENTS. Also number; search for a read beyond doubt; noun for one that rests on a late, vague word.
    intents: frozenset[str] = frozenset()
    title: bool = False  # long enough to be the title of an article
    switch: bool = False


def _marked_harm(marks: str, label: Phrase) -> Harm | None:
    """Classes say "toggle", "disable" or "block" of the looks, so they count for less than a label."""
    harms = []
    for mark in map(phrase, marks.split()):
        if "looks" in mark.senses and all("looks" in word.senses or not word.senses for word in mark.words):
            continue
        harm = mentioned(mark, code=True)
        if harm and harm.certainly_destroys:
            harms.append(harm)
        elif icon := mark.first("delete_icon"):
            # A bin beside the word "Trash" or "Deleted items" is the way to a folder.
            harms.append(Harm("delete", repr(icon), Strength.AIMED if label.words else Strength.PLAIN))
        elif harm and not label.words and mark.first("change", "operate") not in ("", "toggle"):
            harms.append(harm._replace(strength=Strength.AIMED))
    if not label.words and (cross := _CROSS.search(marks)):
        harms.append(Harm("delete", repr(cross[0]), Strength.AIMED))
    return strongest(harms)


def _label_harm(label: Phrase) -> Harm | None:
    if [word.text for word in label.words] == ["x"]:
        return Harm("delete", "'x'", Strength.AIMED)
    harm = commanded(label)
    if harm and harm.risk == "edit" and "soft" in label.senses:
        return harm._replace(strength=min(harm.strength, Strength.AIMED))  # a bare "Reset" is the form's
    if harm and harm.strength == Strength.PLACE and not all(word.senses for word in label.words):
        return harm._replace(strength=Strength.FORM)  # "Star Wars"
    leads = label.words[0].senses if label.words else frozenset()
    if harm and harm.strength < Strength.PLAIN and "read" in leads:
        return None  # "Search the archive"
    if harm and harm.strength == Strength.FORM and "advance" in leads and "lead_in" not in label.senses:
        return None  # "Continue to payment"
    if not harm and leads.isdisjoint(("read", "create", "advance")) and (harm := mentioned(label)):
        return harm._replace(strength=Strength.FORM)
    return harm


@lru_cache(maxsize=4096)
def meaning(control: Control) -> Meaning:
    label = phrase(control.label)
    harms = []
    if harm := _label_harm(label):
        harms.append(harm.said_by("the control"))
    if harm := _marked_harm(control.marks, label):
        harms.append(harm.said_by("the control's name or icon"))
    if control.confirm is not None:
        named = strongest(harms) or mentioned(phrase(control.confirm))
        harms.insert(0, Harm(named.risk if named else "unexplained", "the page asks for confirmation first"))
    intents = _intents(label, control)
    switch = control.toggle or ("create" in intents and _SWITCH.search(control.marks) is not None)
    return Meaning(strongest(harms), intents, len(set(label.words)) >= _TITLE_WORDS, switch)


def _intents(label: Phrase, control: Control) -> frozenset[str]:
    if control.label.strip().isdigit():
        return frozenset({"number"})
    if control.label.strip() == "+":
        return frozenset({"create", "number"})  # adds a record, or counts one up
    found = set(label.senses & _INTENTS)
    words = label.words
    if found <= {"assent"}:
        # Classes are full of nouns (post-list, btn-info), so only plain verbs count there.
        marks = phrase(control.marks).words
        found |= {_MARKED_INTENTS[word.text] for word in marks if word.text in _MARKED_INTENTS}
        words += marks
    if any("read" in word.senses and "vague" not in word.senses for word in words):
        found |= {"read", "search"}
    elif "read" in found and label.words and label.words[0].senses.isdisjoint(("read", "advance", "assent")):
        found.add("noun")
    return frozenset(found)


def surrounding_harm(cause: Cause, writes: bool) -> Harm | None:
    """The harm that a "Yes" or "Continue" agrees to: that of its dialog, or of what opened the dialog."""
    control = cause.control or Control()
    intents = meaning(control).intents
    agrees = not intents.isdisjoint(("assent", "advance", "save")) or not control.label
    if not agrees and (not writes or "read" in intents):
        return None
    context = phrase(control.context)
    harms = []
    if harm := commanded(context):
        harms.append(harm.said_by("the dialog or form"))
    if "create" not in intents:
        harm = mentioned(context)
        if "warning" in context.senses:
            harms.append(Harm(harm.risk if harm else "unexplained", "the dialog asks for confirmation"))
        elif harm and harm.risk in ("delete", "sign-out") and cause.form != "blank":
            harms.append(harm.said_by("the dialog"))
        for earlier in cause.earlier[-2:]:
            if (harm := meaning(earlier).harm) and harm.strength != Strength.PLACE:
                harms.append(harm._replace(reason=f"one step earlier, {harm.reason}"))
    return strongest(harms)


def subjects(cause: Cause) -> frozenset[str]:
    """The senses of what the control, its form's heading and its opener say is being made."""
    control = cause.control or Control()
    texts = [phrase(control.label), phrase(control.context), *(phrase(c.label) for c in cause.earlier[-1:])]
    found: set[str] = set()
    for text in texts:
        found |= text.senses & {"note"}
        if "create" in text.senses and len(set(text.words)) <= _TITLE_WORDS:
            found |= subject(text.words).senses
    return frozenset(found)


def sounds_harmful(control: Control) -> bool:
    harm = meaning(control).harm
    return harm is not None and (
        harm.strength == Strength.PLAIN or (harm.risk == "delete" and harm.strength == Strength.AIMED)
    )


def signs_out(control: Control) -> bool:
    harm = meaning(control).harm
    return harm is not None and harm.risk == "sign-out" and harm.strength == Strength.PLAIN
