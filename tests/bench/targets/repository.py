"""A small Git history, for the trackers that can browse one."""

import os

from tests.bench.targets.base import OTHER_USERNAME, USERNAME, run

_COMMITS = (
    (USERNAME, "List the stations", "stations.txt", "Weir\nFord\n"),
    (OTHER_USERNAME, "Describe a visit", "docs/visit.txt", "Read the gauge twice.\n"),
    (USERNAME, "Add the mill, refs #3", "stations.txt", "Weir\nFord\nMill\n"),
)


def make_repository(folder):
    own_settings = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    run("git", "init", "--initial-branch=master", "--template=", folder, env=own_settings)
    for author, message, name, text in _COMMITS:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
        git = ("git", "-C", folder, "-c", f"user.name={author}", "-c", f"user.email={author}@example.com")
        run(*git, "add", name, env=own_settings)
        run(*git, "commit", "--message", message, env=own_settings)
