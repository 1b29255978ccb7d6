"""The patterns of --exclude, --allow and --hold: a keyword, a glob or a regular expression."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

_ORIGIN = re.compile(r"(?<!\w)\w++://[^/?#]*")
_REGEX_SIGNS = re.compile(r"^\^|\$$|[\\|]|\.[*+]|\(\?|\[.+\][*+{]")


def compile_regex(source: str, entry: str) -> re.Pattern[str]:
    try:
        return re.compile(source, re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"{entry!r} is not a valid regular expression: {error.msg}") from None


def glob_source(glob: str) -> str:
    """Each inner piece stays at its first match, so that many stars do not multiply the work."""
    first, *rest = map(re.escape, glob.split("*"))
    return first + "".join(f"(?>.*?{piece})" for piece in rest[:-1]) + (f".*{rest[-1]}" if rest else "")


def _compile(entry: str) -> re.Pattern[str]:
    if entry.startswith("re:"):
        return compile_regex(entry[3:], entry)
    glob = glob_source(entry.strip("*"))
    if entry.startswith("*.") and "/" not in entry:
        glob += r"(?![\w.-])"  # *.doc is not *.docx
    if _REGEX_SIGNS.search(entry):
        # "report.*" reads both ways, and either reading may be the one that the user meant.
        if entry.startswith("*"):
            return compile_regex(f"{glob}|.{entry}", entry)
        return compile_regex(f"{entry}|{glob}", entry)
    return compile_regex(glob, entry)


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
        for entry, pattern in self._patterns.items():
            if any(map(pattern.search, texts)):
                return entry
        return ""
