"""Weighs what a request says against what caused it. Evidence of harm always wins."""

from typing import Literal, NamedTuple

from addon.cause import Cause, Control
from addon.events import ONLY_READS, ONLY_SEARCHES
from addon.guard.controls import Meaning, meaning, subjects, surrounding_harm
from addon.guard.evidence import Evidence
from addon.guard.harm import Harm, Strength, strongest
from addon.guard.paths import path_of, read_path

# Events that send a form or press a button. After any other, a write is the page saving by itself.
_PASSIVE_EVENTS = frozenset(
    {"input", "change", "blur", "focus", "hover", "drag", "scroll", "timer", "leave", "forced"}
)
_NO_CONTROL = Control()


class Harmless(NamedTuple):
    level: Literal["read", "safe"]
    reason: str
    risk: str = ""


def control_harm(evidence: Evidence, cause: Cause, navigation: bool) -> Harm | None:
    """What the control and its surroundings have against this request."""
    if evidence.certain or (cause.control is None and not cause.earlier):
        return None
    said = meaning(cause.control or _NO_CONTROL)
    if navigation and not evidence.target and cause.control and _is_file_listing(cause.control):
        return None  # it only repeats the URL, which is judged by itself
    harms = [harm for harm in (said.harm, surrounding_harm(cause, evidence.writes)) if harm]
    if evidence.writes:
        return strongest([harm for harm in harms if _counts_against_write(harm, evidence, cause)])
    return strongest([harm for harm in harms if _counts_against_get(harm, evidence, cause, navigation)])


def _is_file_listing(control: Control) -> bool:
    plain = control.confirm is None and not control.marks and " " not in control.label
    return plain and control.label.endswith((".html", ".htm"))


def _counts_against_get(harm: Harm, evidence: Evidence, cause: Cause, navigation: bool) -> bool:
    control, fields = cause.control or _NO_CONTROL, evidence.fields
    if control.confirm is not None:
        return True
    headline = (
        harm.strength < Strength.PLAIN and "library" in evidence.senses and len(control.label.split()) > 1
    )
    titled = evidence.article and (headline or meaning(control).title)
    if navigation and titled and not (fields.token or fields.record or fields.unsets):
        return False
    aimed = fields.token or ((evidence.target or fields.unsets) and evidence.intent != "read")
    if harm.strength == Strength.PLAIN:
        return harm.risk != "edit" or aimed or not navigation or bool(fields.others)
    if harm.strength == Strength.AIMED:
        # "Cancel" and "Close" are also links back to the record's own page.
        return fields.token or (aimed and not (navigation and evidence.record and not fields.target))
    if harm.strength == Strength.PLACE:
        return fields.token or (aimed and (fields.record or not navigation or "place" in evidence.senses))
    return False


def _counts_against_write(harm: Harm, evidence: Evidence, cause: Cause) -> bool:
    if harm.creates and cause.form == "blank" and not evidence.record:
        return False
    return harm.strength == Strength.PLAIN or evidence.intent != "read" or cause.form == "filled"


def request_harm(evidence: Evidence, cause: Cause) -> Harm | None:
    harm = evidence.harm
    if harm is None or evidence.target:
        return harm
    if harm.creates and cause.form == "blank":
        return None
    intents = meaning(cause.control or _NO_CONTROL).intents
    if harm.strength == Strength.PLACE and "read" in (evidence.intent, *intents):
        return None  # a search of /archive
    return harm


def language_harm(evidence: Evidence, cause: Cause, url: str) -> Harm | None:
    """It would last for the session, and leave every label in a language that we may not read."""
    if not evidence.fields.language or cause.kind != "action":
        return None
    # Anywhere else, a query's language only says how the answer is wanted.
    here = path_of(url) in ("/", path_of(cause.page)) or "language" in evidence.subject
    return Harm("edit", "it switches the language") if here or evidence.fields.in_body else None


def weigh_get(evidence: Evidence, cause: Cause) -> Harm | Harmless:
    """A GET with no harmful word may still be a form that saves, or a switch."""
    said = meaning(cause.control or _NO_CONTROL)
    if not evidence.certain and evidence.intent != "read" and "read" not in said.intents:
        if said.switch and (evidence.record or evidence.fields.token):
            return Harm("edit", "a switch sends it for one record")
        if cause.form != "none" and cause.event not in _PASSIVE_EVENTS and evidence.fields.others:
            edits = "edit" in evidence.senses or (said.harm is not None and said.harm.risk == "edit")
            saves = "save" in said.intents or evidence.intent == "save"
            addressed = evidence.record or (evidence.keyed and evidence.fields.token)
            if (edits or saves) and (addressed or (saves and cause.form == "filled")):
                return Harm("edit", "the form saves an existing record")
            if saves or "create" in said.intents:
                return _privilege(evidence, cause) or Harmless("safe", "a form that creates")
    return Harmless("read", ONLY_READS)


def weigh_write(evidence: Evidence, cause: Cause) -> Harm | Harmless:
    """A write with no harmful word needs evidence that it only reads, creates or advances."""
    said = meaning(cause.control or _NO_CONTROL)
    if _reads(evidence, cause, said):
        return Harmless("read", ONLY_SEARCHES)
    if cause.kind == "load":
        return _weigh_load(evidence, cause)
    if "sign_in" in evidence.senses:
        return Harm("sign-in", "it signs in")
    if cause.password:
        return Harm("credentials", "its form has a password field")
    if harm := _overwrite(evidence, cause, said) or _privilege(evidence, cause):
        return harm
    if cause.kind != "unknown" and cause.event not in _PASSIVE_EVENTS:
        if cause.form == "blank" and not _only_picks(evidence):
            return Harmless("safe", "a blank form")
        if _adds(said, cause) or evidence.intent == "create":
            return Harmless("safe", "it creates or adds")
        if "advance" in (evidence.intent, *said.intents) and (cause.form != "none" or not evidence.keyed):
            return Harmless("safe", "it moves to another step")
        if "note" in evidence.subject and not evidence.record and cause.control:
            return Harmless("safe", "it leaves a message")
    if cause.form == "blank" and evidence.fields.uploads and evidence.intent == "create":
        return Harmless("safe", "it creates or adds")  # many pages send a file as soon as it is chosen
    if cause.form == "blank" and cause.event == "change" and not (evidence.fields.typed or evidence.keyed):
        return Harmless("safe", "a choice in a blank form fetches the next choices")
    if cause.form == "filled":
        return Harm("edit", "the form came filled in")
    return Harm("unexplained", "nothing shows that this write only reads, creates or advances")


def _only_picks(evidence: Evidence) -> bool:
    """A form that is one button, or a list to tick: we wrote nothing that it could create."""
    return not evidence.fields.typed and (evidence.keyed or not evidence.fields.others)


def _adds(said: Meaning, cause: Cause) -> bool:
    return "create" in said.intents and not ("send" in said.intents and cause.form == "filled")


def _reads(evidence: Evidence, cause: Cause, said: Meaning) -> bool:
    if evidence.mutation or cause.event == "drag" or (cause.form != "none" and "save" in said.intents):
        return False
    if evidence.intent == "read":
        plain = cause.form == "none" and "vague" not in evidence.senses
        return plain or "create" not in said.intents or "read" in said.intents
    if evidence.intent in ("save", "create") or said.switch or cause.event in ("timer", "leave"):
        return False
    if "number" in said.intents:
        return evidence.fields.views > 0 or "read" in evidence.senses  # a page, not a rating
    if cause.event in _PASSIVE_EVENTS and "search" not in said.intents:
        return False  # a field called "Details"
    if "noun" in said.intents and (cause.form != "none" or evidence.applied):
        return False  # "Copy this page"
    stores = evidence.record and (cause.form == "filled" or evidence.fields.others > 0)
    return "read" in said.intents and "create" not in said.intents and not stores


def _weigh_load(evidence: Evidence, cause: Cause) -> Harm | Harmless:
    route = read_path(cause.page.partition("#")[2] or path_of(cause.page), False)
    if route.harm and route.harm.strength == Strength.PLAIN:
        return route.harm.said_by("the page's address")
    if evidence.intent == "save":
        return Harm("edit", "it saves")
    risk = "sign-in" if "sign_in" in evidence.senses else ""
    return Harmless("safe", "the page sends it by itself on loading", risk)


def _overwrite(evidence: Evidence, cause: Cause, said: Meaning) -> Harm | None:
    if said.switch:
        return Harm("edit", "a switch sends it")
    if evidence.names and "on_record" in evidence.senses:
        return Harm("edit", "it writes to an existing record")
    if "bulk" in evidence.senses and evidence.fields.keyed:
        return Harm("edit", "it writes to several existing records")
    names_creation = evidence.intent == "create"
    if evidence.fields.reason and not (names_creation or evidence.fields.note or "create" in said.intents):
        return Harm("edit", "it gives a reason, as a change of state does")
    # On a settings page, "Create" with nothing typed makes something and points a setting at it.
    adds_own = names_creation and evidence.fields.typed
    if "settings" in evidence.subject or ("settings" in evidence.senses and not adds_own):
        return Harm("edit", "it writes to settings")
    saves = "save" in said.intents or evidence.intent == "save"
    if saves and cause.form != "blank" and (evidence.record or not names_creation):
        steps = "advance" in (evidence.intent, *said.intents) and not evidence.target
        return (
            None
            if steps and "advance" in evidence.senses
            else Harm("edit", "it saves what was already there")
        )
    if (
        cause.form == "filled"
        and evidence.fields.record
        and evidence.fields.typed
        and evidence.intent != "advance"
    ):
        return Harm("edit", "the form came filled in, with its record's id")
    if evidence.record and not names_creation:
        leaves_note = cause.form == "blank" and (evidence.fields.note or "note" in subjects(cause))
        could_save = cause.form == "filled" or saves or "send" in said.intents
        adds = (
            _adds(said, cause) and "number" not in said.intents and not (evidence.fields.typed and could_save)
        )
        if not (leaves_note and not saves) and not adds and evidence.intent != "advance":
            return Harm("edit", "it writes to an existing record")
    if evidence.applied and not _extends(evidence, said):
        return Harm("unexplained", f"it applies {evidence.applied.text!r} to an existing record")
    return None


def _extends(evidence: Evidence, said: Meaning) -> bool:
    """ "Add" sets one of a record's values too, so the thing added must be a known one or hold our text."""
    new = evidence.fields.typed or (evidence.applied is not None and "glue" in evidence.applied.senses)
    return "send" not in said.intents and ("advance" in said.intents or ("create" in said.intents and new))


def _privilege(evidence: Evidence, cause: Cause) -> Harm | None:
    about = evidence.subject | subjects(cause)
    if "privileged" in about and "note" not in evidence.subject:
        return Harm("admin", "it adds a user, a key or the like")
    if "mail" in about and "note" not in about | evidence.senses:
        return Harm("admin", "it sends mail")
    return None
