"""A folder as a table, for applications that keep some of their data in files."""

import os
import shutil


def rows(folder):
    found = {}
    for place, _, names in os.walk(folder):
        for path in (os.path.join(place, name) for name in names):
            facts = os.lstat(path)
            found[(path.removeprefix(f"{folder}/"),)] = {"size": facts.st_size, "time": facts.st_mtime_ns}
    return found


def mirror(source, destination):
    """Makes `destination` a copy of `source`, unless it is one."""
    if rows(source) != rows(destination):
        shutil.rmtree(destination, ignore_errors=True)
        shutil.copytree(source, destination, symlinks=True)
