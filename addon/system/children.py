"""Starts our own modules as processes. Each exits when its input ends, so none outlives its parent."""

import asyncio
import sys
from asyncio.subprocess import PIPE, Process
from pathlib import Path

from addon.protocol.messages import LINE_LIMIT

# Our folder leads the path only while `addon` is found, so that it shadows nothing else.
_RUN = """import runpy, sys
sys.path.insert(0, sys.argv[1])
import addon
del sys.path[0]
from addon.system.terminal import plain_output
plain_output()
runpy.run_module(sys.argv[2], run_name='__main__')"""


async def start_module(name: str, pass_fds: tuple[int, ...] = ()) -> Process:
    """The process has a session of its own, so Ctrl-C reaches only its parent."""
    root = str(Path(__file__).parents[2])
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", _RUN, root, name),
        stdin=PIPE,
        stdout=PIPE,
        pass_fds=pass_fds,
        start_new_session=True,
        limit=LINE_LIMIT,
    )
