"""Reads what sqlmap says, line by line."""

import re
from collections import Counter
from collections.abc import Iterable

_POINT = re.compile(r"^Parameter: (.*)\n((?:(?!Parameter: |---$).*\n)*)", re.MULTILINE)
_TECHNIQUE = re.compile(r"^ +Type: (.*)", re.MULTILINE)
_COMPLAINT = re.compile(r"(?:\[(?:CRITICAL|ERROR)\]|error:) (.*)")
_CRASH = re.compile(r"^Traceback .*\n(?: .*\n)+(.*)", re.MULTILINE)
_TESTING = re.compile(r"heuristic \(basic\)|testing for SQL injection")  # it says _CLEAN even with neither
_CLEAN = "do not appear to be injectable"
_HIT = re.compile(r"' (?:appears to be|is) '.*(?:boolean-based|error-based|inline quer).*' injectable")
_TIMED_TEST = re.compile(r"\] testing '.*(?:stacked queries|time-based)")
_VERDICT = re.compile(r"(?:.*\] )?(.*parameter '.*') (is vulnerable|does not seem to be injectable)")


def points_in(log: str) -> dict[str, str]:
    """Each injectable input, with its techniques."""
    return {name: ", ".join(_TECHNIQUE.findall(details)) for name, details in _POINT.findall(log)}


def names_of(inputs: Iterable[str]) -> set[str]:
    """As --skip takes them: `q` for "(custom) POST parameter 'JSON q'"."""
    return {each.partition("'")[2][:-1].rpartition(" ")[2] for each in inputs}


class Output:
    def __init__(self) -> None:
        self.confirmed: set[str] = set()
        self.cleared = Counter[str]()  # two keys of a JSON body may have one name
        self.doubtful: set[str] = set()  # cleared, though it showed signs
        self.has_more_tests = False  # for the database that it has recognised
        self.times_a_hit = False  # it has begun timed tests of an input that a quick one has hit
        self._lines: list[str] = []
        self._has_signs = self._is_hit = False

    def read(self, line: str) -> None:
        self._lines.append(line)
        self._is_hit |= bool(_HIT.search(line))
        self._has_signs |= self._is_hit or "might be SQL injectable" in line
        self.has_more_tests |= "do you want to include all tests" in line
        self.times_a_hit |= self._is_hit and bool(_TIMED_TEST.search(line))
        if verdict := _VERDICT.match(line):
            if verdict[2] == "is vulnerable":
                self.confirmed.add(verdict[1])
            else:
                self.cleared[verdict[1]] += 1
                if self._has_signs:
                    self.doubtful.add(verdict[1])
            self._has_signs = self._is_hit = False

    @property
    def problem(self) -> str:
        """Why the run is no full test, if it is none."""
        said = "".join(self._lines)
        if _POINT.search(said):
            return ""
        if _CLEAN not in said:
            causes = ["it ended with no verdict", *_COMPLAINT.findall(said), *_CRASH.findall(said)]
            return "sqlmap: " + causes[-1][:200]
        if "[INFO]" in said and not _TESTING.search(said):
            return "sqlmap passed over its inputs; a higher --level may test them"
        return ""
