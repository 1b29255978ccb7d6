"""The patterns of --exclude, --allow and --hold: a keyword, a glob or a regular expression."""

import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

_ORIGIN = re.compile(r"(?<!\w)\w++://[^/?#]*")
_REGEX_SIGNS = re.compile(r"^\^|\$$|[\\|]|\.[*+]|\(\?|\[.+\][*+{]")
# What RE2 lacks or reads otherwise: escapes, group options, counts, classes and possessive repeats.
_BEYOND_RE2 = re.compile(r"[\\{\[]|\(\?|[*+?]\+")

_Search = Callable[[str], object]


def compile_regex(source: str, entry: str) -> re.Pattern[str]:
    try:
        return re.compile(source, re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"{entry!r} is not a valid regular expression: {error.msg}") from None


def glob_source(glob: str) -> str:
    """Each inner piece stays at its first match, so that many stars do not multiply the work."""
    first, *rest = map(re.escape, glob.split("*"))
    return first + "".join(f"(?>.*?{piece})" for piece in rest[:-1]) + (f".*{rest[-1]}" if rest else "")


def _compile(entry: str) -> list[_Search]:
    """One search for each way in which the entry reads."""
    if entry.startswith("re:"):
        return [compile_regex(entry[3:], entry).search]
    glob = glob_source(f"*{entry.strip('*')}")  # matched from the start, so that it is tried only once
    if entry.startswith("*.") and "/" not in entry:
        glob += r"(?![\w.-])"  # *.doc is not *.docx
    searches: list[_Search] = [re.compile(glob, re.IGNORECASE | re.DOTALL).match]
    if _REGEX_SIGNS.search(entry):
        # "report.*" reads both ways, and either reading may be the one that the user meant.
        source = f".{entry}" if entry.startswith("*") else entry
        search = compile_regex(source, entry).search
        searches.append(search if _BEYOND_RE2.search(source) else _linear_search(source))
    return searches


def _linear_search(source: str) -> _Search:
    import re2

    pattern = re2.compile(f"(?i){source}".encode(errors="replace"))
    return lambda text: pattern.search(text.encode(errors="replace"))


class Patterns:
    """Matches anywhere in a text, in any letter case, percent-encoded or not."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._patterns = {entry: _compile(entry) for entry in map(str.strip, entries) if entry}

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def find(self, *texts: str) -> str:
        """The first entry that matches one of the texts, or an empty string."""
        if not self._patterns:
            return ""
        texts += tuple(_ORIGIN.sub("", text, count=1) for text in texts)  # so that ^/admin matches
        texts += tuple(unquote(text) for text in texts if "%" in text)
        for entry, searches in self._patterns.items():
            if any(search(text) for search in searches for text in texts):
                return entry
        return ""
