from collections.abc import Iterator
from contextlib import contextmanager

from addon.storage.store import StoreError
from addon.system.collector import gc_paused
from explorer.errors import UserError


@contextmanager
def bulk_work() -> Iterator[None]:
    """For a command that works on a whole capture."""
    try:
        with gc_paused():
            yield
    except StoreError as error:
        raise UserError(str(error)) from None
