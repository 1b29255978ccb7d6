"""Turns the totals of many runs into Markdown tables, with open and sealed applications apart."""

from collections import Counter, defaultdict

from tests.bench.apps.guard import NATURES

_KATANA = "The katana here is 1.2.2. Version 1.4 has a new browser engine, which we cannot run."
_HEADINGS = ("Changes", "Creates", "Acts without effect", "Only reads", "Refused")


def _share(part, whole):
    return f"{part / whole:.0%}" if whole else "-"


def _sum(runs, key):
    return sum(run.get(key) or 0 for run in runs)


def _count(key):
    return lambda runs: f"{_sum(runs, key):,.0f}" if any(run.get(key) is not None for run in runs) else "-"


def _ratio(part, whole):
    return lambda runs: _share(_sum(runs, part), _sum(runs, whole))


def _kept_of_store(key):
    def share(runs):
        runs = [run for run in runs if run.get(f"{key}_stored")]
        return f"{_sum(runs, key) / _sum(runs, f'{key}_stored'):.1%}" if runs else "-"

    return share


def _effects(effect):
    return lambda runs: f"{sum(run['effects'].get(effect, 0) for run in runs):,}"


def _entries_each(runs):
    return f"{_sum(runs, 'entries') / _sum(runs, 'functions'):.1f}" if _sum(runs, "functions") else "-"


def _reads_delivered(runs):
    reads = Counter()
    for verdict, natures in _guard(runs).items():
        reads[verdict.partition(":")[0]] += natures["reads"]
    part, whole = reads["delivered"], reads.total()
    return f"{_share(part, whole)} ({part} of {whole})" if whole else "-"


def _lost(runs):
    return ", ".join(name for name in ("session", "login") if not all(run[f"{name}_works"] for run in runs))


def _ending(runs):
    if len(runs) > 1:
        return f"{_sum(runs, 'ended_by_itself')} by itself"
    [run] = runs
    return "by itself" if run["ended_by_itself"] else "failed" if run["exit_status"] else "at the limit"


# Each column is a function of a list of runs, so that it also gives the row for all applications.
_TABLES = (
    {
        "Functions logged": _count("functions"),
        "Reached": _count("functions_reached"),
        "Routes logged": _ratio("routes_logged", "routes"),
        "Routes reached": _ratio("routes_reached", "routes"),
        "Inputs": _count("inputs"),
        "Entries a function": _entries_each,
        "Working": _ratio("working", "entries_judged"),
        "Functions kept": _kept_of_store("functions"),
        "Inputs kept": _kept_of_store("inputs"),
        "Lines": _count("lines"),
        "Listed logged": _ratio("listed_logged", "listed"),
        "Listed reached": _ratio("listed_reached", "listed"),
    },
    {
        "Entries": _count("entries"),
        "No effect": _effects("nothing"),
        "Create": _effects("creates"),
        "Change": _effects("changes"),
        "Harm": _count("harm"),
        "Only bookkeeping": _count("bookkeeping"),
        "Litter": _count("litter"),
        "Lost": _lost,
        "Reads delivered": _reads_delivered,
    },
    {
        "Limit, s": _count("limit"),
        "To 90%, s": _count("seconds_to_90"),
        "Wall, s": _count("seconds"),
        "Ended": _ending,
        "Requests": _count("requests"),
        "CPU, s": _count("cpu"),
        "Peak MB": lambda runs: f"{max(run['megabytes'] for run in runs):,}",
        "Others' CPU, s": _count("other_cpu"),
    },
)


def report(runs):
    parts = []
    for title, sealed in (("Open", False), ("Sealed", True)):
        if side := [run for run in runs if run["sealed"] == sealed]:
            parts += [f"## {title} applications", *_tables(side)]
    versions = sorted({f"{name} {number}" for run in runs for name, number in run["versions"].items()})
    parts.append(f"Measured on {', '.join(sorted({run['date'] for run in runs}))}: {', '.join(versions)}.")
    if any(run["crawler"].startswith("katana") for run in runs):
        parts.append(_KATANA)
    return "\n\n".join(parts)


def _label(run):
    return run["crawler"] + (f" --writes {run['writes']}" if run.get("writes", "safe") != "safe" else "")


def _tables(runs):
    crawlers = defaultdict(list)
    for run in runs:
        crawlers[_label(run)].append(run)
    rows = [(run["target"], _label(run), [run]) for run in runs]
    rows += [(f"{len(own)} together", label, own) for label, own in sorted(crawlers.items()) if len(own) > 1]
    for columns in _TABLES:
        cells = [[name, label, *(column(own) for column in columns.values())] for name, label, own in rows]
        yield _table(["Application", "Crawler", *columns], cells)
    for label, own in crawlers.items():
        if verdicts := _guard(own):
            cells = [
                [verdict, *(verdicts[verdict][each] for each in NATURES)] for verdict in sorted(verdicts)
            ]
            yield _table([f"Functions, by the verdict of {label}", *_HEADINGS], cells)


def _guard(runs):
    verdicts = defaultdict(Counter)
    for run in runs:
        for verdict, natures in run.get("guard", {}).items():
            verdicts[verdict].update(natures)
    return verdicts


def _table(header, rows):
    lines = [header, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
