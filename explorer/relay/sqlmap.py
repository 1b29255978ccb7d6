"""Has the user's sqlmap test one target, and reads what it confirmed."""

import argparse
import asyncio
import os
import shutil
import sys
from collections.abc import Awaitable, Callable, Sequence, Set
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import NamedTuple

from addon.exports import REPACK, SQLMAP_ANSWERS, Target, skip_option
from addon.formats import replace_file
from explorer.errors import UserError
from explorer.http.proxy import kill
from explorer.relay.sqlmap_output import Output, names_of, points_in

# Its test for a firewall sends what the guard holds. A redirect could lead to another function.
_FLAGS = ("--batch", "--ignore-redirects", "--ignore-stdin", "--skip-waf", "--disable-coloring")
# These would take the traffic past the relay, or the results elsewhere.
_OURS = {"--proxy", "--proxy-file", "--ignore-proxy", "--tor", "--output-dir", "-u", "-r", "-l", "-m", "-g"}
# With these, the user has chosen the tests, or what sqlmap says of them.
_STEERING = ("--tec", "--test-", "-v")
_LONGEST_LINE = 1 << 26


class _Stage(NamedTuple):
    name: str  # of its folder
    techniques: str = ""
    extended: bool = False  # by all tests for the database that sqlmap recognises
    skipped: Set[str] = frozenset()


def _shared_flags() -> argparse.ArgumentParser:
    """Those that the scan gives too. sqlmap would heed only the last of each."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in ("--skip", "--preprocess", "--answers"):
        parser.add_argument(flag, nargs="?", default="", const="")
    return parser


async def _in_stages(run: Callable[[_Stage], Awaitable[Output]], inputs: Set[str]) -> list[Output]:
    """Timed and extended tests take minutes, and stall the server. An input gets them while it is unproven.

    Returns the output of each run that came to its end.
    """
    runs = [first := await run(_Stage("usual"))]
    if first.times_a_hit:
        runs = [quick := await run(_Stage("quick", "BEUQ"))]
        if left := names_of(quick.cleared - first.cleared):
            others = (inputs | names_of((*quick.confirmed, *quick.cleared))) - left
            runs.append(await run(_Stage("timed", "ST", skipped=others)))
    doubtful = {each for output in runs for each in output.doubtful} - set[str]().union(
        *(output.confirmed - output.doubtful for output in runs)
    )
    if any(output.has_more_tests for output in runs):
        for name, techniques in (("extended", "BEUQ"), ("extended-timed", "ST")):
            if doubtful:
                runs.append(await run(_Stage(name, techniques, True, inputs - names_of(doubtful))))
                doubtful &= runs[-1].cleared.keys()
    return runs


class Sqlmap:
    def __init__(self, program: str, flags: Sequence[str]) -> None:
        path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
        if not (found := shutil.which(os.path.expanduser(program), path=path)):
            raise UserError(f"Cannot find {program}. Install sqlmap, or name it with --sqlmap.")
        if odd := _OURS.intersection(flag.partition("=")[0] for flag in flags):
            raise UserError(
                f"The scan sets sqlmap's target, proxy and folder, so {min(odd)} cannot follow --."
                " To reach Burp, give --proxy before it."
            )
        self.flags = tuple(flags)
        self._program = found
        self._shared, self._others = _shared_flags().parse_known_args(flags)
        self._is_steered = any(flag.startswith(_STEERING) for flag in flags)

    async def run(self, target: Target, folder: Path, proxy: str) -> tuple[dict[str, str], str]:
        """The injectable inputs, each with its techniques, and why the run is no full test, if it is none."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700, parents=True)
        replace_file(folder / "request.xml", [target.file])
        run = partial(self._run, target, folder, proxy)
        if self._is_steered:
            runs = [await run(_Stage("usual", extended=True))]
        else:
            runs = await _in_stages(run, set(target.inputs))
        found = points_in("".join(log.read_text(errors="replace") for log in sorted(folder.glob("*/*/log"))))
        points = {target.name_for(name): techniques for name, techniques in found.items()}
        return points, next(filter(None, (output.problem for output in runs)), "")

    def _options(self, target: Target, stage: _Stage) -> list[str]:
        given = self._shared
        scripts = ",".join(filter(None, (*[str(REPACK)] * target.is_unpacked, given.preprocess)))
        return [
            *_FLAGS,
            ",".join(filter(None, (SQLMAP_ANSWERS, "" if stage.extended else "extending=N", given.answers))),
            *[f"--technique={stage.techniques}"] * bool(stage.techniques),
            *target.options,
            *skip_option((*target.skipped, *stage.skipped, *given.skip.split(","))),
            *[f"--preprocess={scripts}"] * bool(scripts),
            *self._others,
        ]

    async def _run(self, target: Target, folder: Path, proxy: str, stage: _Stage) -> Output:
        # With no_proxy, its requests would miss the relay.
        environment = {
            name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")
        }
        process = await asyncio.create_subprocess_exec(
            *(self._program, "-r", folder / "request.xml", f"--proxy={proxy}"),
            *(f"--output-dir={folder / stage.name}", *self._options(target, stage)),
            stdin=DEVNULL,
            stdout=PIPE,
            stderr=STDOUT,
            limit=_LONGEST_LINE,
            env=environment,
            start_new_session=True,
            umask=0o077,
        )
        assert process.stdout
        output = Output()
        try:
            with (folder / "output.txt").open("ab", buffering=0) as file:
                async for line in process.stdout:
                    file.write(line)
                    output.read(line.decode(errors="replace"))
                    if output.times_a_hit and not (self._is_steered or stage.techniques):
                        break
        finally:
            kill(process)
            await process.communicate()
        return output
