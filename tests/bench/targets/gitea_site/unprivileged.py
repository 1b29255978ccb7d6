"""Gitea and PostgreSQL refuse to run as root."""

import os
import pwd
from pathlib import Path

from tests.bench.targets.base import run


def _is_real_root():
    """Another user is root only inside the benchmark's namespace, where no other account exists."""
    return os.geteuid() == 0 and Path("/proc/self/uid_map").read_text().split()[2] != "1"


def as_nobody(*command):
    nobody = pwd.getpwnam("nobody")
    if _is_real_root():
        return ["setpriv", f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups", *command]
    return ["unshare", f"--map-user={nobody.pw_uid}", f"--map-group={nobody.pw_gid}", *command]


def hand_over(folder):
    if _is_real_root():
        run("chown", "--recursive", "nobody:", folder)
