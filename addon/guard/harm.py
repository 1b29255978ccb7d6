"""The kinds of harm, and which of them a phrase commands."""

from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from addon.guard.lexicon import Phrase, Word


class Strength(IntEnum):
    """How much more a GET must show before a word counts against it."""

    FORM = 0  # never counts: the GET only opens the form (edit, pay, change password)
    PLACE = 1  # also names a place (archive, trash): counts when said of a record
    AIMED = 2  # counts when the request names a record (cancel, follow)
    PLAIN = 3  # always counts (delete, sign out)


class Harm(NamedTuple):
    risk: str
    reason: str
    strength: Strength = Strength.PLAIN
    creates: bool = False  # the word also describes a blank form's job (publish, subscribe)

    @property
    def certainly_destroys(self) -> bool:
        return self.strength == Strength.PLAIN and self.risk in ("delete", "sign-out")

    def said_by(self, source: str) -> "Harm":
        return self._replace(reason=f"{source} says {self.reason}")


# In order of precedence.
_SENSES = {
    "sign_out": ("sign-out", Strength.PLAIN),
    "delete": ("delete", Strength.PLAIN),
    "delete_in_code": ("delete", Strength.PLAIN),
    "operate": ("admin", Strength.PLAIN),
    "change": ("edit", Strength.PLAIN),
    "aimed": ("edit", Strength.AIMED),
    "place": ("edit", Strength.PLACE),
    "credentials": ("credentials", Strength.FORM),
    "payment": ("payment", Strength.FORM),
    "admin": ("admin", Strength.FORM),
    "edit": ("edit", Strength.FORM),
}
HARMFUL = frozenset(_SENSES)
_UNSPACED_SCRIPTS = "\u3040"  # kana, and all that sorts after it
_VERBS = frozenset({"create", "save", "assent", "advance", "edit", "read"})


def _harm_of(word: Word, text: Phrase, code: bool) -> Harm | None:
    sense = next((sense for sense in _SENSES if sense in word.senses), "")
    if not sense or (sense == "delete_in_code" and not code) or "save" in word.senses:
        return None
    if "leading" in word.senses and word != text.words[0]:
        return None
    if "soft" in word.senses and "view" in text.senses:
        return None
    risk, strength = _SENSES[sense]
    if "discards" in word.senses:
        risk = "delete"
    elif risk == "edit" and "credentials" in text.senses:
        risk, strength = "credentials", min(strength, Strength.AIMED)
    return Harm(risk, repr(word.text.replace("_", " ")), strength, "create" in word.senses)


def strongest(harms: list[Harm]) -> Harm | None:
    return max(harms, key=lambda harm: (harm.risk == "sign-out", harm.strength), default=None)


def mentioned(text: Phrase, code: bool = False) -> Harm | None:
    """The strongest harm in any word."""
    if text.senses.isdisjoint(HARMFUL):
        return None
    return strongest([harm for word in text.words if (harm := _harm_of(word, text, code))])


def commanded(text: Phrase, code: bool = False) -> Harm | None:
    """The strongest harm in a word that stands where a command's verb would: first, last or after "and"."""
    words = text.words
    if len(words) == 1 and "exit" in text.senses:
        return Harm("sign-out", repr(words[0].text))
    if text.senses.isdisjoint(HARMFUL) or "prose" in text.senses or "report" in words[-1].senses:
        return None
    verbs = [
        words[0],
        *(word for before, word in pairwise(words) if "lead_in" in before.senses),
    ]
    if "getter" not in words[0].senses:
        short = len({word.text for word in words}) <= 3
        verbs += [word for word in words if "sign_out" in word.senses and len(words) <= 6]
        verbs += [word for word in words if short and "delete_in_code" not in word.senses]
        # German, Turkish, Japanese and Korean put the verb last.
        verbs += words[-1:] if len(words) <= 6 else ()
        verbs += [word for word in words[-4:] if word.text >= _UNSPACED_SCRIPTS and len(words) <= 10]
    return strongest([harm for word in verbs if (harm := _harm_of(word, text, code))])


def subject(words: tuple[Word, ...]) -> Word:
    """What a name or label is about: "user" in /auth/user/add, "comment" in addUserComment."""
    for word in reversed(words):
        if word.senses & {"note", "thing"} or (word.senses.isdisjoint(_VERBS) and word.text.isalpha()):
            return word
    return Word("")
