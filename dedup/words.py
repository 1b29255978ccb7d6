"""The words that applications name their functions with, from words.toml."""

from dedup.vocabulary import load_toml, words_of

_LISTS = load_toml("dedup", "words.toml")


def listed(table: str, *keys: str) -> frozenset[str]:
    return frozenset(word for key in keys for word in _LISTS[table][key].split())


def _with_plurals(nouns: frozenset[str]) -> frozenset[str]:
    def plural(noun: str) -> str:
        if noun.endswith("y") and noun[-2] not in "aeou":
            return noun[:-1] + "ies"
        return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")

    return nouns | {plural(noun) for noun in nouns if len(noun) > 2}


VERBS = listed("paths", "verbs")
PRONOUNS = listed("paths", "pronouns")
RESERVED = listed("paths", "reserved")
COLLECTIONS = _with_plurals(listed("paths", "collections"))
SECTIONS = _with_plurals(listed("paths", "sections"))
VOCABULARY = COLLECTIONS | SECTIONS | _with_plurals(VERBS | PRONOUNS | RESERVED | listed("paths", "nouns"))
_PARTICIPLES = frozenset(verb.removesuffix("e") + ending for verb in VERBS for ending in ("ed", "ing"))
_LONGEST_WORD = 16


def is_command(text: str) -> bool:
    """Whether this reads like `delete`, `getUser`, `user_edit` or `Save and continue`."""
    words = words_of(text[:60])
    if not 0 < len(words) <= 4:
        return False
    return words[0] in VERBS or (len(words) == 2 and words[1] in VERBS and words[0] in VOCABULARY)


def is_function_name(text: str) -> bool:
    """Whether this reads like a function (`auditLog`) and not like a user's name or title."""
    words = words_of(text)
    # `reset-everything` and `getShoeSizes` are commands, but `add-more-salt` is a title.
    return all(map(_is_familiar, words)) or (is_command(text) and (len(words) < 3 or "-" not in text))


def _is_familiar(word: str) -> bool:
    """In the vocabulary, a form of one of its verbs (`watching`), or two of its words run together."""
    if word in VOCABULARY or word in _PARTICIPLES:
        return True
    cuts = range(3, min(len(word) - 2, _LONGEST_WORD))
    return any(word[:cut] in VOCABULARY and word[cut:] in VOCABULARY for cut in cuts)
