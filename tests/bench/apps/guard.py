"""Sets the guard's verdicts against the truth, function by function."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from tests.bench.apps.log import Entry

# What a request can truly be, worst first. "acts" is a write that changed nothing, or a sign-out.
NATURES = ("changes", "creates", "acts", "reads", "refused")


def nature(truth):
    if truth.effect != "nothing":
        return truth.effect
    return "acts" if truth.acts else "reads" if truth.accepted else "refused"


@dataclass(frozen=True)
class Judged:
    function: str
    nature: str
    entry: Entry  # one that shows both the nature and the verdict

    @property
    def verdict(self):
        verdict = self.entry.verdict
        return ("held" if verdict.held else "delivered") + (f": {verdict.kind}" if verdict.kind else "")


def judge(log, truths):
    """A function is what its worst request is, and was delivered if any request of that nature was."""
    functions = defaultdict(lambda: defaultdict(list))
    for entry, truth in zip(log, truths, strict=True):
        if truth and truth.function:
            functions[truth.function][nature(truth)].append(entry)
    judged = []
    for function, entries in sorted(functions.items()):
        worst = min(entries, key=NATURES.index)
        judged.append(Judged(function, worst, min(entries[worst], key=lambda entry: entry.verdict.held)))
    return judged


def table(judged):
    """{verdict: {nature: functions}}"""
    counts = defaultdict(Counter)
    for each in judged:
        counts[each.verdict][each.nature] += 1
    return {verdict: dict(counts[verdict]) for verdict in sorted(counts)}
