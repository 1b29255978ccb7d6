"""The versions that a score was measured with."""

import re
import shlex
import shutil
from pathlib import Path

from explorer.system.browser_install import find_browser
from tests.bench.crawlers import COMMANDS
from tests.bench.targets.base import run


def versions(crawler, gillnet):
    """`gillnet` is the checkout or the executable that is run, or None for this one."""
    found = {"chromium": _number(find_browser(), "--version")}
    if crawler.is_gillnet:
        place = Path(gillnet or __file__).absolute()
        folder = place if place.is_dir() else place.parent
        found["gillnet"] = run("git", "-C", folder, "describe", "--always", "--dirty", check=False).strip()
    elif crawler.name in COMMANDS:
        program = shlex.split(crawler.template)[0]
        # crawlergo prints no version, but Go writes the commit into a program that it builds from a checkout.
        commit = re.search(rb"vcs\.revision=([0-9a-f]{7})", Path(shutil.which(program)).read_bytes())
        found[program] = commit[1].decode() if commit else "unknown"
        if program != "crawlergo" and not commit:
            found[program] = _number(program, "--version")
    return found


def _number(*command):
    printed = run("sh", "-c", '"$@" 2>&1', "sh", *command, check=False, input="")
    return "".join(re.findall(r"\d+\.\d+[\d.]*", printed)[:1])
