"""Keeps the GILLNET_* variables, most of which are secrets, from the processes that we start."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_hidden: dict[str, str] = {}


def hide_variables() -> None:
    for name in [name for name in os.environ if name.startswith("GILLNET_") and name != "GILLNET_DEBUG"]:
        _hidden[name] = os.environ.pop(name)


@contextmanager
def variables_shown() -> Iterator[None]:
    """For the user's own code, which runs in this process and may read them from `os.environ`."""
    for name, value in _hidden.items():
        os.environ[name] = value
        os.unsetenv(name)  # which leaves os.environ alone; a new process inherits the real environment
    try:
        yield
    finally:
        hide_variables()
