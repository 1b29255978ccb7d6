"""What spelling alone says about a value.

The *shape* of a path segment is the segment with its data replaced by placeholders: `123.html` has the shape
`{int}.html`. Whatever may be a fixed word is left as it is, for `siblings` to judge by evidence.
"""

import re
from collections.abc import Sequence
from sys import intern
from urllib.parse import quote, unquote

from dedup.memo import Memo
from dedup.urls import respell
from dedup.vocabulary import words_of
from dedup.words import COLLECTIONS, PRONOUNS, VERBS, VOCABULARY, is_command, listed

INT, ID, TEXT, SLUG, NAME, FILE = "{int}", "{id}", "{text}", "{slug}", "{name}", "{file}"
PLACEHOLDER = re.compile(r"\{(\w+)\}")
VERSION = re.compile(r"[vV]\d\d?(?:\.\d)?(?:[a-z]+\d*)?|\d\.\d")
HEX = re.compile(r"[0-9a-f]{16,}+|[0-9a-f]{8}+(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
SCRIPT_SUFFIXES = frozenset("." + suffix for suffix in listed("suffixes", "scripts"))

_SUFFIXES = listed("suffixes", "scripts", "pages", "formats", "media")
_LONGEST_WORD = 200
_TYPES = re.compile(
    r"""(?P<id>[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}
            | (?=\d*[a-fA-F])(?=[a-fA-F]*\d)[0-9a-fA-F]{6,}
            | eyJ[\w-]+\.[\w-]+\.[\w-]* | [\w+/-]{2,}==?)
      | (?P<date>(?:19|20)\d\d[-/._][01]?\d(?:[-/._][0-3]?\d(?:[T ][\d:.]+(?:Z|[-+ ][\d:]+)?)?)?
            | [0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)\d\d)
      | (?P<int>[-+]?\d+(?:[.,:]-?\d+)*)
      | (?P<email>[^@\s/]+@[^@\s/]+\.[A-Za-z]+)
      | (?P<url>(?:[a-z]+:)?//.+)""",
    re.VERBOSE | re.ASCII,
)
_PLACEHOLDERS = {name: f"{{{name}}}" for name in _TYPES.groupindex}
# The commonest segments: a number, a hash, or lower-case words and perhaps a number; then an extension.
_COMMON = re.compile(
    rf"(?:(\d++)|({HEX.pattern})|([a-z]++(?:-[a-z]++)*+)|([a-z]++(?:-[a-z]++)++)-\d++)"
    rf"(|\.(?:{'|'.join(sorted(_SUFFIXES))}))"
)
_TOKEN = re.compile(r"[\w+-]{5,}", re.ASCII)
_LETTER_MEETS_DIGIT = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_CASE_RISE = re.compile(r"[a-z\d][A-Z]")
_LONG_SYLLABLE = re.compile(r"[A-Z][a-z]{3}")
_PIECES = re.compile(r"([-_,.:~+=()!$|'])")
_LONG_NUMBER = re.compile(r"\d{3,}")
_LISTED = re.compile(r"\d\d(?:[-_][a-zA-Z]+)+")
_DIGIT = re.compile(r"\d")
_METHOD_SUFFIX = re.compile(r":[a-z][A-Za-z]+$")
_UNPRINTABLE = re.compile(r"[\x00-\x20\x7f-\x9f{}/?#&\ud800-\udfff]")


def value_type(value: str) -> str | None:
    """The placeholder for a value that is plainly data."""
    if typed := _TYPES.fullmatch(value):
        return _PLACEHOLDERS[typed.lastgroup or ""]
    if " " in value or len(value) > _LONGEST_WORD:
        return TEXT
    return ID if _looks_random(value) else None


def split_suffix(segment: str) -> tuple[str, str]:
    """A segment's stem, and the ending that says what is done with it: `.json`, `:cancel`, `;view=all`."""
    if "." not in segment and ":" not in segment and ";" not in segment:
        return segment, ""
    stem, semicolon, matrix = segment.partition(";")
    name, _, extension = stem.rpartition(".")
    if name and extension.lower() in _SUFFIXES:
        return name, "." + extension + semicolon + matrix
    if ":" in stem and (method := _METHOD_SUFFIX.search(stem, 1)):
        return stem[: method.start()], method[0] + semicolon + matrix
    return stem, semicolon + matrix


def printable(text: str) -> str:
    """The text, escaped so that it cannot pass for a placeholder, a separator or a terminal command."""
    return _UNPRINTABLE.sub(lambda found: quote(found[0], safe="", errors="backslashreplace"), text)


def _segment_shape(segment: str) -> str:
    if segment.isdigit() and segment.isascii():
        return INT
    if len(segment) <= _LONGEST_WORD and (common := _COMMON.fullmatch(segment)):
        _, digest, words, title, suffix = common.groups()
        if words:
            return segment
        if not title:
            return intern((ID if digest else INT) + suffix)
        if _is_title(title.split("-")):
            return intern(f"{SLUG}-{INT}{suffix}")
    if (typed := _TYPES.fullmatch(segment)) and not VERSION.fullmatch(segment):
        return _PLACEHOLDERS[typed.lastgroup or ""]
    segment, *matrix = unquote(respell(segment), errors="backslashreplace").split(";")
    stem, suffix = split_suffix(segment)
    shape = (
        printable(stem) if suffix in SCRIPT_SUFFIXES and not _LONG_NUMBER.search(stem) else _stem_shape(stem)
    )
    return ";".join([shape + suffix, *sorted(map(_matrix_shape, matrix))])


SEGMENTS = Memo(_segment_shape)


def path_shape(path: str) -> str:
    return "/".join([SEGMENTS[segment] for segment in path.split("/")])


def _matrix_shape(parameter: str) -> str:
    name, equals, value = parameter.partition("=")
    return _stem_shape(name) + equals + _stem_shape(value)


def _stem_shape(stem: str) -> str:
    if VERSION.fullmatch(stem) or stem in VOCABULARY:
        return stem
    if placeholder := value_type(stem):
        return placeholder
    if stem[:1] in ("@", "~") and stem[1:2].isalnum() and stem[1:] not in PRONOUNS and not is_command(stem):
        return stem[0] + NAME
    return _numbered_shape(stem) if _DIGIT.search(stem) else printable(stem)


def _numbered_shape(stem: str) -> str:
    """The shape of words mixed with numbers: `red-shoe-9921`, `index_1_test_233`, `user123`."""
    pieces = _PIECES.split(stem)
    shapes = list(map(_PIECE_SHAPES.__getitem__, pieces))
    parts = list(filter(None, shapes[::2]))
    words = [part for part in parts if "{" not in part]
    if (
        len(parts) == 2
        and parts[1] == INT
        and len(pieces[-1]) in (1, 2)
        and words
        and not _is_countable(words[0])
    ):
        return printable(stem)  # `step-2` and `lesson-3` may be functions.
    if is_listed(stem):
        return printable(stem)
    titled = len(words) > 1 and (parts[0] in (INT, ID) or parts[-1] in (INT, ID))
    if titled and (len(words) > 3 or len(words) == len(parts) - 1) and _is_title(words_of("-".join(words))):
        return f"{SLUG}-{parts[-1]}" if parts[-1] in (INT, ID) else f"{parts[0]}-{SLUG}"
    return "".join(shapes)


def is_listed(stem: str) -> bool:
    """Whether it may be numbered by an author, as `02-getting-started` is, and not by a database."""
    return _LISTED.fullmatch(stem) is not None


def _is_title(words: Sequence[str]) -> bool:
    """Whether the words beside an id describe its object, as in `red-shoe`, and not what is done with it."""
    return not VOCABULARY.issuperset(words) and (len(words) > 3 or VERBS.isdisjoint(words))


def _piece_shape(piece: str) -> str:
    if piece.isdigit():
        return INT
    if piece.isalpha() or piece in VOCABULARY or VERSION.fullmatch(piece):
        return piece
    if value_type(piece):
        return ID
    if not _LONG_NUMBER.search(piece):
        return printable(piece)
    word = piece.rstrip("0123456789")
    return word + INT if word.lower() in VOCABULARY else ID


_PIECE_SHAPES = Memo(_piece_shape)


def _is_countable(word: str) -> bool:
    return word.lower() in COLLECTIONS or word.lower() in ("page", "p", "id")


def _looks_random(value: str) -> bool:
    if not _TOKEN.fullmatch(value) or VERSION.fullmatch(value):
        return False
    if value.islower() or value.isupper():
        return value.isalnum() and len(_LETTER_MEETS_DIGIT.findall(value)) >= 3
    # Camel case rises to a capital once a word, and its words are long. Base64 does so every fourth letter.
    changes = len(_CASE_RISE.findall(value)) + len(_LETTER_MEETS_DIGIT.findall(value))
    syllables = len(_LONG_SYLLABLE.findall(value))
    erratic = changes >= 3 and changes * 8 >= len(value) and syllables * 12 <= len(value)
    return erratic and sum(len(word) for word in words_of(value) if word in VOCABULARY) * 2 < len(value)
