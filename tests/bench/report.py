"""Turns the results of many runs into Markdown tables and a plot."""

import json
import math
from statistics import median

from tests.bench.coverage import Traffic


def _share(run, missed):
    return 100 * (1 - len(run[missed]) / run["listed"])


COLUMNS = {
    "Listed endpoints, %": lambda run: _share(run, "missed"),
    "Listed and sent, %": lambda run: _share(run, "missed_at_server"),
    "Distinct": lambda run: len(run["found"]),
    "Distinct and sent": lambda run: len(run["found_at_server"]),
    "Requests": lambda run: run["requests"],
    "Wall, s": lambda run: run["wall"],
    "CPU, s": lambda run: run["cpu"],
    "Peak PSS, MB": lambda run: run["memory"],
}


def read_run(folder):
    return json.loads((folder / "result.json").read_text()) | Traffic.load(folder).discoveries()


def write_report(folders):
    results = {}
    for path in sorted(path for folder in folders for path in folder.glob("*/result.json")):
        run = read_run(path.parent)
        results.setdefault(run["target"], {}).setdefault(run["crawler"], []).append(run)
    if not results:
        raise SystemExit("These folders hold no results.")
    text = "\n\n".join([_overview(results), _races(results), _totals(results)]) + "\n"
    (folders[0] / "table.md").write_text(text)
    _plot(results, folders[0] / "coverage.svg")
    return text


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _overview(results):
    """Medians, except that harm is that of the worst run."""
    rows = [
        [
            target,
            crawler,
            len(runs),
            *(f"{median(map(figure, runs)):.0f}" for figure in COLUMNS.values()),
            max(sum(run["damage"].values()) for run in runs),
            *(
                "works" if all(run[key] for run in runs) else "lost"
                for key in ("session_works", "login_works")
            ),
        ]
        for target, crawlers in results.items()
        for crawler, runs in crawlers.items()
    ]
    return _table(["Application", "Crawler", "Runs", *COLUMNS, "Rows harmed", "Session", "Login"], rows)


def _distinct(runs):
    return round(median(len(run["found"]) for run in runs))


def time_to_reach(count, runs):
    return median([0, *run["found"]][count] if count <= len(run["found"]) else math.inf for run in runs)


def _cost_to_reach(count, runs):
    """CPU seconds and peak memory, by the first reading after Gillnet had `count` requests."""
    costs = []
    for run in runs:
        moment = time_to_reach(count, [run])
        readings = run["samples"][: sum(seconds < moment for seconds, _, _ in run["samples"]) + 1]
        costs.append((readings[-1][1], max(megabytes for _, _, megabytes in readings)))
    return [median(column) for column in zip(*costs, strict=True)]


def _races(results):
    rows = []
    for target, crawlers in results.items():
        for peer in sorted(crawlers.keys() - {"gillnet"}) if "gillnet" in crawlers else ():
            count = _distinct(crawlers[peer])
            last = median(max(run["found"], default=0) for run in crawlers[peer])
            theirs = [median(run[key] for run in crawlers[peer]) for key in ("wall", "cpu", "memory")]
            ours = time_to_reach(count, crawlers["gillnet"]), *_cost_to_reach(count, crawlers["gillnet"])
            shares = [f"{own:.0f} ({own / other:.2f})" for own, other in zip(ours, theirs, strict=True)]
            rows.append(
                [target, peer, count, f"{last:.0f}", *(["never", "", ""] if math.inf in ours else shares)]
            )
    ours = ["Gillnet's time to as many, s (share)", "CPU, s (share)", "MB (share)"]
    return _table(["Application", "Peer", "Its distinct requests", "Its last find, s", *ours], rows)


def _totals(results):
    everywhere = set.intersection(*(set(crawlers) for crawlers in results.values()))
    rows = [[name, sum(_distinct(each[name]) for each in results.values())] for name in sorted(everywhere)]
    best = sum(
        max((_distinct(runs) for name, runs in each.items() if not name.startswith("gillnet")), default=0)
        for each in results.values()
    )
    rows.append(["the best peer on each", best])
    return _table(["Crawler", "Distinct over all applications"], rows)


def _plot(results, path):
    from matplotlib.figure import Figure

    names = sorted({name for crawlers in results.values() for name in crawlers})
    columns = min(2, len(results))
    rows = math.ceil(len(results) / columns)
    figure = Figure(figsize=(5 * columns, 3.2 * rows), layout="constrained")
    for place, (target, crawlers) in enumerate(results.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        for name, runs in crawlers.items():
            run = sorted(runs, key=lambda run: len(run["found"]))[len(runs) // 2]
            times = [0, *run["found"], max([run["wall"], *run["found"]])]
            counts = [*range(len(run["found"]) + 1), len(run["found"])]
            axes.step(times, counts, where="post", label=name, color=f"C{names.index(name)}")
        axes.set(title=target, xlabel="seconds", ylabel="distinct parameterised requests")
        axes.legend()
    figure.savefig(path, metadata={"Date": None})
