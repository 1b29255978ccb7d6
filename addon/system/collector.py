import gc
from collections.abc import Iterator
from contextlib import contextmanager


def settle_gc() -> None:
    """For a server that has started: what it holds now stays, and a request's objects go by themselves."""
    gc.freeze()
    gc.set_threshold(10_000)
    gc.enable()


@contextmanager
def gc_paused() -> Iterator[None]:
    """For work that holds a whole capture: the collector would walk its many objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
