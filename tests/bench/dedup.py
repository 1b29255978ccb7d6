"""`gillnet dedup` beside uro: routes kept, URLs a route, CPU time and peak memory.

python -m tests.bench.dedup [quality] [speed]
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.bench.dedup_routes import HELD_OUT, TUNED_ON, archive, fill

BIN = Path(sys.executable).parent
TOOLS = {"gillnet": [BIN / "gillnet", "dedup"], "uro": [BIN / "uro"]}
PER_ROUTE = 150
SIZES = (100_000, 1_000_000)


def run(tool, source):
    """The tool's CPU seconds and peak memory in MB. Its output is left in a file beside the source."""
    # Both run from bytecode after their first start, as installed programs do.
    cache = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(source.with_name("bytecode"))}
    with source.open("rb") as urls, source.with_suffix(".kept").open("wb") as output:
        process = subprocess.Popen(TOOLS[tool], stdin=urls, stdout=output, env=os.environ | cache)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{tool} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def kept_from(source):
    with source.with_suffix(".kept").open() as lines:
        yield from map(str.strip, lines)


def quality(source):
    print("| Table | Tuned on | Routes | URLs | Tool | Routes kept | URLs a route |\n" + "|---" * 7 + "|")
    for table in TUNED_ON | HELD_OUT:
        made = fill(table, PER_ROUTE)
        source.write_text("\n".join(made))
        total = len(set(made.values()))
        for tool in TOOLS:
            run(tool, source)
            kept = list(kept_from(source))
            found = len({made[url] for url in kept if url in made})
            print(
                f"| {table} | {'yes' if table in TUNED_ON else 'no'} | {total} | {len(made):,} | {tool} "
                f"| {found / total:.1%} | {len(kept) / found:.2f} |"
            )


def write_corpus(corpus, size, source):
    urls = archive(size) if corpus == "archive" else list(fill("github", size // 350))[:size]
    source.write_text("\n".join(urls))
    return len(urls)


def speed(source):
    print("| Input | URLs | Tool | CPU seconds | Peak MB | URLs kept |\n" + "|---" * 6 + "|")
    for corpus in ("github", "archive"):
        for size in SIZES:
            # In another process: a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                count = pool.submit(write_corpus, corpus, size, source).result()
            for tool in TOOLS:
                seconds, memory = min(run(tool, source) for _ in range(3 if size == SIZES[0] else 1))
                kept = sum(1 for _ in kept_from(source))
                print(
                    f"| {corpus} | {count:,} | {tool} | {seconds:.2f} | {memory:.0f} | {kept:,} |", flush=True
                )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in (speed, quality):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(folder) / "urls.txt")
                print()
