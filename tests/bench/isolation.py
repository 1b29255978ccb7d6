"""Applications link outward and some crawlers follow, so benchmarks run where only loopback exists."""

import os
import socket
import subprocess
import sys


def isolated():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def isolate():
    """Starts this program again in a network namespace of its own, unless it is already in one."""
    if not isolated():
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        sys.stdout.flush()
        os.execvpe("unshare", ["unshare", "--net", *as_root, sys.executable, *sys.orig_argv[1:]], direct)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
