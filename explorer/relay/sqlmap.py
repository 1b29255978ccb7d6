"""One run of the user's sqlmap, and what it confirmed."""

import asyncio
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import DEVNULL, STDOUT

from addon.exports import SQLMAP_ANSWERS, Target
from addon.formats import replace_file
from explorer.errors import UserError
from explorer.http.proxy import kill

# Its test for a firewall sends what the guard holds. A redirect could lead to another function.
_FLAGS = ("--batch", "--ignore-redirects", "--ignore-stdin", "--skip-waf", "--disable-coloring")
# These would take the traffic past the relay, or the results elsewhere.
_OURS = {"--proxy", "--proxy-file", "--ignore-proxy", "--tor", "--output-dir", "-u", "-r", "-l", "-m", "-g"}
_POINT = re.compile(r"^Parameter: (.*)\n((?:(?: .*)?\n)*)", re.MULTILINE)
_TECHNIQUE = re.compile(r"^ +Type: (.*)", re.MULTILINE)
_COMPLAINT = re.compile(r"(?:\[(?:CRITICAL|ERROR)\]|error:) (.*)")
_TESTING = re.compile(r"heuristic \(basic\)|testing for SQL injection")  # it says _CLEAN even with neither
_CLEAN = "do not appear to be injectable"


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

    async def run(self, target: Target, folder: Path, proxy: str) -> tuple[dict[str, str], str]:
        """The injectable inputs, each with its techniques, and why the run is no full test, if it is none."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700, parents=True)
        replace_file(request := folder / "request.xml", [target.file])
        # With no_proxy, its requests would miss the relay.
        environment = {
            name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")
        }
        with (output := folder / "output.txt").open("wb") as file:
            process = await asyncio.create_subprocess_exec(
                *(self._program, "-r", request, f"--proxy={proxy}", f"--output-dir={folder}"),
                *(*_FLAGS, SQLMAP_ANSWERS, *target.options, *self.flags),
                stdin=DEVNULL,
                stdout=file,
                stderr=STDOUT,
                env=environment,
                start_new_session=True,
                umask=0o077,
            )
        try:
            await process.wait()
        finally:
            kill(process)
            await process.wait()
        log = "".join(each.read_text(errors="replace") for each in folder.glob("*/log"))
        points = {name: ", ".join(_TECHNIQUE.findall(details)) for name, details in _POINT.findall(log)}
        said = output.read_text(errors="replace")
        if not points and _CLEAN in said and "[INFO]" in said and not _TESTING.search(said):
            return {}, "sqlmap passed over its inputs; a higher --level may test them"
        if points or _CLEAN in said:
            return points, ""
        return {}, "sqlmap: " + ["it ended with no verdict", *_COMPLAINT.findall(said)][-1][:200]
