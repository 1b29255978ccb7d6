"""The guard's table of rules. docs/safety.md describes each of them under its name.

All rules of HOLDING are tried, and any one of them holds the request. Only if none does is a rule of SENDING
looked for. So no evidence of harm can be outweighed, and a request that no rule sends is held.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from addon.guard import harm
from addon.guard.address import TITLE_WORDS, commands, names_a_thing, opens, reads
from addon.guard.calls import READ_METHODS
from addon.guard.facts import Facts
from addon.guard.harm import Harm
from addon.guard.parameters import IDS, TOKENS, leaf, role_of
from addon.guard.sql import sql_effect
from addon.guard.words import Phrase, knows_language, knows_script, phrase
from dedup import Parameter
from dedup.urls import split_url


def _method(facts: Facts) -> Iterator[Harm]:
    if (method := facts.call.method) not in READ_METHODS and method != "POST":
        yield Harm("delete" if method == "DELETE" else "edit", f"the method is {method}")
    if method == "DELETE" and any(word.text in ("session", "sessions") for word in facts.address.last.words):
        yield Harm("sign-out", "it deletes the session")


def _payload(facts: Facts) -> Iterator[Harm]:
    given = facts.parameters
    if passwords := len(given.of("password")) or (facts.cause.password and facts.carries_form):
        other_job = facts.says("create", "save", "edit") or facts.address.says("create", "save", "edit")
        yield Harm("credentials" if passwords > 1 or other_job else "sign-in", "it carries a password")
    for each in given.of("card"):
        yield Harm("payment", f"it carries the card or account field {each.name!r}")
    searched = {each for each in given.of("view") if leaf(each.name) != "query"}
    for each in (each for each in given.all if " " in each.value and each not in searched):
        if (effect := sql_effect(each.value)) in ("deletes", "writes"):
            yield Harm("delete" if effect == "deletes" else "admin", f"{each.name!r} holds SQL that {effect}")
    for each in given.of("code", "command"):
        if (each in facts.marked or " " in each.value.strip()) and sql_effect(each.value) != "reads":
            yield Harm("admin", f"it runs what is in {each.name!r}")
    if facts.writes:
        for each in given.of("mail"):
            yield Harm("admin", f"it asks for mail to be sent, by {each.name!r}")
        for each in filter(_is_callback, facts.marked):
            yield Harm("admin", f"it registers an address that users or data are sent to, in {each.name!r}")
        for each in given.of("version"):
            yield Harm("edit", f"it changes the version that {each.name!r} names")
        if facts.address.has_record and facts.marked and all(map(_is_email, facts.marked)):
            yield Harm("admin", "it gives a record an email address, which will get its mail")
        if given.has("reason") and not facts.says_create:
            yield Harm("edit", "it gives a reason, as a change of state does")
    elif given.has("rows") and given.has(*TOKENS) and not facts.address.reads:
        yield Harm("edit", "it carries ticked records and an anti-CSRF token")
    # It would last for the session. A query's language mostly says only how the answer is wanted.
    if facts.cause.kind == "action" and given.has_only("language"):
        path = split_url(facts.request.url)[1]
        here = path in ("/", split_url(facts.cause.page)[1]) or role_of(path.rpartition("/")[2]) == "language"
        if here or given.of("language")[0].place != "query":
            yield Harm("edit", "it switches the language")


def _is_callback(typed: Parameter) -> bool:
    """As redirect_uri is. A page fills in its own way back, so one that is typed is for others."""
    qualifiers = phrase(leaf(typed.name)).words[:-1]
    return "://" in typed.value and any(role_of(word.text) == "return" for word in qualifiers)


def _is_email(parameter: Parameter) -> bool:
    return "@" in parameter.value and role_of(parameter.name) == "email"


def _has_values(facts: Facts) -> bool:
    """Whether it carries more than one record's id."""
    return len(facts.parameters.of("data", *IDS)) + facts.address.has_record > 1


def _saves(facts: Facts) -> Iterator[Harm]:
    if facts.writes:
        # A blank form may as well set something that was empty, such as a signature.
        adds = facts.is_new_form and facts.adds
        if (facts.says("save") or facts.address.says("save")) and not (adds or facts.view_role):
            yield Harm("edit", "it saves what was already there")
    elif facts.address.says("save") and facts.call.is_aimed and _has_values(facts):
        yield Harm("edit", "it carries values to save")


def _subject(facts: Facts) -> Iterator[Harm]:
    if not facts.writes or (facts.reads and facts.cause.form == "none") or facts.view_role:
        return
    if facts.address.says("settings") and (facts.parameters.all or not facts.on_load):
        yield Harm("edit", "it writes to settings")
    if facts.carries_form or facts.cause.kind == "replay":
        made = [each for each in (*facts.label, *facts.surroundings) if each.says("create")]
        for words in (*facts.address.actions, _last_noun(facts), *made):
            if _subject_of(words).says("access"):
                yield Harm("admin", "it adds a user, a key or the like, or sends mail")


def _last_noun(facts: Facts) -> Phrase:
    """The end of the path, less a verb: "users" in /users/7/new."""
    named = (each.words for each in reversed(facts.address.segments) if not each.record)
    return next((words for words in named if _subject_of(words).words), phrase(""))


def _subject_of(words: Phrase) -> Phrase:
    """What is being made: "user" in "Add user", and "comments" in addUserComments."""
    nouns = [word for word in words.words if word.classes.isdisjoint(("create", "save", "agree"))]
    return phrase(nouns[-1].text if nouns else "")


def _confirmation(facts: Facts) -> Iterator[Harm]:
    if (question := facts.control.confirm) is not None:
        destroys = phrase(question).says("delete", "discard")
        yield Harm("delete" if destroys else "unexplained", "the page asks for confirmation first")
    asked = facts.control.context and facts.cause.form == "none" and not (facts.writes or facts.call.shows)
    if asked and any(line.starts_with("agree") for line in facts.label):
        yield Harm("unexplained", "it agrees to a dialog")


def _filled_form(facts: Facts) -> Iterator[Harm]:
    """A GET form with only its choices set is a list's filters."""
    states = ("preset", "partly", "filled") if facts.writes else ("partly", "filled")
    if facts.carries_form and facts.cause.form in states and not facts.is_new_form:
        bare = not (facts.writes or facts.call.names or facts.call.is_aimed)
        filters = (bare or facts.cause.form == "preset") and (facts.view_role or any(map(reads, facts.label)))
        looks_up = (
            facts.address.reads and facts.cause.event == "click" and not (facts.writes or facts.navigation)
        )
        if not (filters or looks_up or facts.parameters.has("pager")):
            yield Harm("edit", "its form came filled in")


def _switch(facts: Facts) -> Iterator[Harm]:
    aimed = facts.address.ends_in_record or facts.call.own_ids or facts.parameters.has(*TOKENS)
    if facts.control.toggle and (facts.writes or aimed):
        yield Harm("edit", "a switch sends it")


def _remembered(facts: Facts) -> Iterator[Harm]:
    """A form that says "new" and came blank is no edit, though it once came back with our own values."""
    creates = facts.cause.form == "blank" and facts.marked and facts.address.last.says("create")
    if (lesson := facts.remembered) and not (lesson.risk == "edit" and creates):
        yield Harm(lesson.risk, lesson.reason)


def _is_doubted(facts: Facts) -> bool:
    """A GET that nothing vouches for. A page with no control was given, redirected to or shown."""
    known_page = facts.cause.kind in ("link", "load", "probe") and facts.cause.control is None
    return not (facts.writes or facts.call.is_query or facts.is_asset or facts.repeats_load or known_page)


def _label_reads(facts: Facts) -> bool:
    words = facts.label if any(line.words for line in facts.label) else [phrase(facts.control.marks)]
    vouches = any(reads(line) or line.says("edit", "view") for line in words)
    return vouches and facts.cause.event != "forced"


def _unknown_verb(facts: Facts) -> Iterator[Harm]:
    if not _is_doubted(facts) or facts.call.shows:
        return
    address, aimed = facts.address, facts.call.is_aimed
    is_name = facts.names and address.ends_in_record
    vouched = _label_reads(facts) or facts.control.role in ("navigation", "tab") or facts.view_role
    suspects = [words for words in address.actions if commands(words) or (aimed and not names_a_thing(words))]
    if address.applied and not names_a_thing(address.applied):
        suspects.append(address.applied)
    elif facts.call.adds_record or (aimed and commands(address.last) and not is_name):
        suspects.append(address.last)
    for words in suspects:
        agrees = words is address.applied and words.starts_with("agree")
        is_shown = any(line.starts_with("read") and line.words[-1:] == words.words for line in facts.label)
        acts = agrees or (commands(words) and not is_shown) or facts.call.adds_record
        if acts or not (opens(words) or (vouched and not facts.parameters.has(*TOKENS))):
            verb = " ".join(word.text for word in words.words)
            yield Harm("unexplained", f"it applies {verb!r} to a record")


def _acts_on_parent(facts: Facts) -> bool:
    """As /cart/clear does. Menus and /shop/import lead to places, and /users/mark is one of the users."""
    *_, parent, last = (None, None, *facts.address.path)
    if not (parent and last) or last.record or not commands(last.words) or facts.control.role:
        return False
    named = any(line.words[1:] == parent.words.words for line in facts.label)
    acts = last.words.says("change", "discard") and not last.words.says("term", "delete-icon")
    return named or (acts and not parent.words.says("plural"))


def _commanding_link(facts: Facts) -> Iterator[Harm]:
    if not _is_doubted(facts) or facts.carries_form:
        return
    address, given = facts.address, facts.parameters
    in_query = given.has("data", "unset", *IDS, *TOKENS) or (given.has("filter") and address.ends_in_record)
    at_record = facts.call.names_record and not facts.call.shows
    if (in_query and not address.opens) or at_record or _acts_on_parent(facts):
        for line in facts.label:
            alone = len(line.words) == 1 and line.says("either") and not (line.says("term") or opens(line))
            short = len(line.words) < TITLE_WORDS and not line.says("view")
            if short and (commands(line) or (alone and at_record)):
                yield Harm("unexplained", f"its label gives the command {line.words[0].text!r}")


def _token_link(facts: Facts) -> Iterator[Harm]:
    """Some sites put a plain "token" in every link, but one named for CSRF is there because the link acts."""
    harmless = facts.carries_form or (facts.address.opens and not _has_values(facts))
    if _is_doubted(facts) and facts.parameters.has("csrf") and not harmless:
        yield Harm("unexplained", "it is a GET with an anti-CSRF token")


def _script_get(facts: Facts) -> Iterator[Harm]:
    control, call = facts.control, facts.call
    by_script = facts.cause.kind in ("action", "hint", "unknown") and control.element != "link"
    if not (by_script and call.names_record and _is_doubted(facts)) or facts.carries_form:
        return
    # A timer, or the page going back, has no control that could mean anything.
    if facts.cause.kind == "action" and facts.cause.control is None:
        return
    # A row's button is labelled with its record's kind or number.
    is_row = any(names_a_thing(line) or not line.words for line in facts.label)
    names_what_it_shows = control.element != "button" or facts.navigation or is_row
    known = _label_reads(facts) or facts.view_role or control.role in ("opener", "navigation")
    looks_up = control.element == "field" and facts.address.is_noun
    if not (known or looks_up or (call.shows and names_what_it_shows)):
        yield Harm("unexplained", "a script sends it for a record, and nothing shows that it reads")


def _unknown_language(facts: Facts) -> Iterator[Harm]:
    """The label could say "delete". An address such as /orders/7 shows a record in any language."""
    if not (_is_doubted(facts) and facts.call.names_record) or facts.call.shows:
        return
    tag = facts.control.language
    for line in facts.label:
        unread = 0 < len(line.words) < TITLE_WORDS and not line.classes and len(line.words[0].text) > 2
        if unread and not (knows_language(tag) if tag else knows_script(line) and facts.address.is_noun):
            yield Harm("unexplained", "its label may be in a language that the guard cannot read")


def _is_get(facts: Facts) -> bool:
    return not (facts.writes or facts.has_created)


def _is_plain_get(facts: Facts) -> bool:
    """What we typed into a form that is no search box may be stored, whatever the method."""
    return _is_get(facts) and not (facts.marked and facts.cause.form not in ("none", "search"))


def _changes_view(facts: Facts) -> bool:
    if not facts.view_role:
        return False
    address = facts.address
    acts = any(commands(words) or words.says("create") for words in address.verbs)
    acts |= bool(address.applied and not (opens(address.applied) or names_a_thing(address.applied)))
    acts |= bool(address.ends_in_record or facts.call.own_ids) and not address.reads
    # A view that is sent as settings[sort] is stored for the user.
    groups = (
        re.split(r"[\[.]", each.name)[0] for each in facts.parameters.all if leaf(each.name) != each.name
    )
    acts |= not address.reads and any(phrase(group).says("settings") for group in groups)
    return not (acts or facts.has_created or facts.parameters.has("rows"))


def _is_page_load(facts: Facts) -> bool:
    return facts.on_load or (facts.repeats_load and not facts.marked and not facts.has_created)


def _is_blank_form(facts: Facts) -> bool:
    if not (facts.is_new_form and facts.is_submitted) or facts.has_object:
        return False
    if facts.marked or facts.cause.marked or facts.control.element == "field":
        return bool(facts.marked)
    # With nothing of ours in it, it could as well set something that exists.
    plain = facts.says("create", "advance", "agree") or not facts.label
    if not any(each.value for each in facts.parameters.of("data", "filter", "view", "unset", *IDS)):
        return False  # or clear it
    ids = facts.parameters.of(*IDS)
    named = any(role_of(each.name) or each.value not in facts.cause.typed_numbers for each in ids)
    return plain and not (named or facts.address.has_record) and facts.cause.form == "blank"


def _is_typed_lookup(facts: Facts) -> bool:
    typing = facts.cause.event in ("input", "change") and facts.cause.form == "blank"
    return typing and bool(facts.marked) and facts.reads and not facts.has_object


def _is_view_event(facts: Facts) -> bool:
    """Where the server draws the page, each click is the same message. One unknown word holds it."""
    clicked = facts.call.is_event and facts.cause.event == "click" and facts.cause.form == "none"
    return clicked and bool(facts.label) and all(map(_only_views, facts.label))


def _only_views(line: Phrase) -> bool:
    """As "Show details" and "Next page" do; not "Show to everyone", nor "Next", which may end a wizard."""
    if line.starts_with("advance"):
        return [role_of(word.text) for word in line.words[1:]] == ["page"]
    return reads(line) and all(word.classes & {"read", "view"} for word in line.words)


class Sending(NamedTuple):
    name: str
    level: Literal["none", "safe"]  # the lowest --writes that sends it
    applies: Callable[[Facts], bool]
    reason: str


HOLDING: dict[str, Callable[[Facts], Iterable[Harm]]] = {
    "method": _method,
    "address": harm.in_address,
    "parameter": harm.in_parameters,
    "payload": _payload,
    "control": harm.in_control,
    "dialog": harm.in_surroundings,
    "confirmation": _confirmation,
    "filled-form": _filled_form,
    "switch": _switch,
    "remembered": _remembered,
    "saves": _saves,
    "subject": _subject,
    "title": harm.in_title,
    "unknown-verb": _unknown_verb,
    "commanding-link": _commanding_link,
    "token-link": _token_link,
    "script-get": _script_get,
    "unknown-language": _unknown_language,
}

SENDING = (
    Sending("load-read", "none", lambda f: f.on_load and f.reads, "the page reads it on loading"),
    Sending("query", "none", lambda f: f.call.is_query and not f.has_created, "it is a GraphQL query"),
    Sending("get", "none", _is_plain_get, "it is a read"),
    Sending("repeated-read", "none", lambda f: f.repeats_load and f.reads, "pages also read it on loading"),
    Sending("view-control", "none", _changes_view, "a search box, pager, sorter or tab sends it"),
    Sending("get-form", "safe", _is_get, "it is a form that is sent by GET"),
    Sending("page-load", "safe", _is_page_load, "the page sends it by itself on loading"),
    Sending("blank-form", "safe", _is_blank_form, "its form came blank"),
    Sending("typed-lookup", "safe", _is_typed_lookup, "it looks up what is typed into a blank field"),
    Sending("view-event", "safe", _is_view_event, "it is a click on a control that only shows something"),
)

# What these send is taken to have changed nothing.
READING_RULES = {"protocol", *(rule.name for rule in SENDING)} - {"page-load", "blank-form"}
