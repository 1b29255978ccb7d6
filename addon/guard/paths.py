"""What a path, or the name of an operation, says."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from addon.guard.fields import ID
from addon.guard.harm import HARMFUL, Harm, Strength, commanded, mentioned, strongest
from addon.guard.lexicon import Phrase, Word, phrase
from dedup.urls import split_url

_EXTENSION = re.compile(r"\.(php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm|html?|json|xml|js)$|;.*", re.I)
_DATE = re.compile(r"/(19|20)\d\d(/[0-3]?\d){1,2}(?=/|$)")
_INTENTS = ("save", "create", "advance", "read")
_COMMAND_WORDS = 4


class _Segment(NamedTuple):
    text: Phrase
    harm: Harm | None
    slug: bool  # words that are not ours, joined as in the address of an article


class Path(NamedTuple):
    harm: Harm | None
    intent: str  # read, create, advance, save or nothing
    words: tuple[Word, ...]
    has_id: bool
    ends_in_id: bool
    article: bool  # a page that a title may link to
    after_id: bool  # ends in a word that follows an id, as /items/7/frob does


def path_of(url: str) -> str:
    return split_url(url)[1]


def name_harm(name: Phrase) -> Harm | None:
    """The harm in a function's name, where the verb may stand anywhere."""
    if name.words and "getter" in name.words[0].senses:
        return commanded(name, code=True)
    harm = commanded(name, code=True) if len(name.words) == 1 else mentioned(name, code=True)
    if (
        harm
        and harm.strength <= Strength.PLACE
        and "edit" not in name.senses
        and name.words[0].senses & {"read"}
    ):
        return None  # listPayments, searchArchive
    if harm and harm.risk == "payment" and "read" in name.words[-1].senses:
        return None
    return harm


def name_intent(name: Phrase) -> str:
    if name.words and "getter" in name.words[0].senses and "lead_in" not in name.senses:
        return "read"
    if name.words[1:] and name.words[0].text in ("set", "use", "make", "mark"):
        return "save"  # set_default_view
    verbs = {sense for word in name.words if "thing" not in word.senses for sense in word.senses}
    if not verbs & {"read", "save"} and name.words[1:] and name.words[0].text in ("post", "upload"):
        return "create"  # postMessage
    return next((intent for intent in _INTENTS if intent in verbs), "")


@lru_cache(maxsize=8192)
def _segment(segment: str) -> _Segment | None:
    """None for an id."""
    document = segment.endswith((".html", ".htm"))
    segment = _EXTENSION.sub("", unquote(segment))
    if ID.fullmatch(segment):
        return None
    text = phrase(segment)
    # soft-delete.html is a topic, unless the request says what to delete.
    qualified = document and "-" in segment and text.words and not text.words[0].senses
    if qualified and (topic := name_harm(text)) and topic.risk == "delete":
        return _Segment(text, topic._replace(strength=Strength.AIMED), True)
    titled = any(sign in segment for sign in "- +") or "prose" in text.senses
    if not titled or (all(word.senses for word in text.words) and "prose" not in text.senses):
        return _Segment(text, name_harm(text), False)
    harm = commanded(text, code=True)
    if not harm or harm.strength < Strength.PLAIN or len(text.words) > _COMMAND_WORDS:
        # Too little to stop a GET, but nobody posts to an article's title.
        harm = name_harm(text)
        harm = harm and harm._replace(strength=Strength.FORM)
    return _Segment(text, harm, len(text.words) > 1)


def is_plain(path: str) -> bool:
    """A quick yes for most paths: no word in them could count against a GET."""
    return all(part.isdigit() or _plain_segment(part) for part in path.split("/"))


@lru_cache(maxsize=8192)
def _plain_segment(part: str) -> bool:
    segment = _segment(part)
    return segment is None or not (
        segment.harm or part.startswith("read") or segment.text.senses & {"save", "on_record"}
    )


@lru_cache(maxsize=4096)
def read_path(path: str, aimed: bool) -> Path:
    """`aimed` says that the parameters name a record."""
    parts = [_segment(part) for part in _DATE.sub("", path).split("/") if part]
    named = [(at, part) for at, part in enumerate(parts) if part]
    words = tuple(word for _, part in named for word in part.text.words)
    senses = frozenset().union(*(word.senses for word in words))
    has_id = len(named) < len(parts)
    harms, intent = [], ""
    for at, part in named:
        if harm := _harm_in_place(parts, at, part, aimed or has_id, senses):
            harms.append(harm)
        # In /list/7/items, "list" names a record.
        if part.text.senses and (None not in parts[at:-1] or at == named[-1][0]):
            intent = name_intent(part.text) or intent
    ends_in_id = parts[-1:] == [None]
    after_id = parts[-2:-1] == [None] and not ends_in_id
    verb = words[-1] if after_id and len(words) > 1 and len(named[-1][1].text.words) == 1 else Word("")
    if "on_record" in verb.senses and "library" not in senses:
        harms.append(Harm("edit", repr(verb.text)))
    elif "written_to_record" in verb.senses:
        harms.append(Harm("edit", repr(verb.text), Strength.FORM))
    if len(words) > 1 and "read" in (words[-1].text, words[-2].text):
        joined = phrase(f"{words[-2].text} {words[-1].text}")
        if joined.senses & HARMFUL and len(joined.words) == 1:
            harms.append(Harm("edit", "'mark as read'"))

    article = any(part.slug for _, part in named[-1:]) or "library" in senses or _is_collection(parts[-2:])
    return Path(strongest(harms), intent, words, has_id, ends_in_id, article, after_id)


def _is_collection(parts: list[_Segment | None]) -> bool:
    """A plural and an id, as in /issues/7."""
    match parts:
        case [_Segment(text), None] if text.words:
            return text.words[-1].text.endswith("s") and text.words[-1].text != "status"
    return False


def _harm_in_place(
    parts: list[_Segment | None], at: int, part: _Segment, aimed: bool, senses: frozenset[str]
) -> Harm | None:
    """A segment's harm, raised to PLAIN or lowered to FORM by what stands around it."""
    harm = part.harm
    if harm is None:
        return None
    later = [other for other in parts[at + 1 :] if other]
    before = parts[at - 1] if at else part
    if harm.strength == Strength.AIMED and _is_collection(parts[at : at + 2]) and part.text.words[1:]:
        return None  # /merge_requests/7
    if before and [word.text for word in before.text.words] in (["status"], ["state"]) and None in parts[:at]:
        before = None  # /tasks/7/status/done
    if later and (harm.strength < Strength.PLAIN or harm.risk == "edit"):
        # A section, as in /archive/search or /publish/articles/list.
        section = harm.strength < Strength.AIMED or part is parts[0] or len(later) > 1
        if (section and name_intent(later[-1].text) == "read") or harm.strength == Strength.PLACE:
            return None
        if len(later) > 1 and not aimed:
            return harm._replace(strength=Strength.FORM)
    shelved = any(other and "library" in other.text.senses for other in parts[:at])
    if before is None and not shelved and "aimed" in part.text.words[0].senses and len(part.text.words) == 2:
        return harm._replace(strength=Strength.PLAIN)  # /orders/7/cancel-shipment
    if harm.strength == Strength.PLAIN:
        topic = before is not None and before is not part and "report" in before.text.senses
        titled = topic or (part.slug and not (harm.risk == "sign-out" and len(part.text.words) < 3))
        if shelved and titled and not aimed:
            return harm._replace(strength=Strength.FORM)
        if harm.risk == "edit" and "credentials" in senses and not aimed:
            return Harm("credentials", harm.reason, Strength.FORM)  # /password/reset is a form
    elif (harm.strength == Strength.AIMED and aimed) or (harm.strength == Strength.PLACE and before is None):
        return harm._replace(strength=Strength.PLAIN)
    return harm
