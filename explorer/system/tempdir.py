"""Temporary folders for secrets, such as a browser's profile."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

# Its input ends when we die. A browser may go on writing for a moment.
_JANITOR = 'read _; rm -rf "$0"; sleep 2; rm -rf "$0"'


@contextmanager
def private_folder(prefix: str) -> Iterator[str]:
    """Removed at the end, even if this process is killed."""
    folder = tempfile.mkdtemp(prefix=prefix)
    with subprocess.Popen(
        ["/bin/sh", "-c", _JANITOR, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as janitor:
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            janitor.kill()
