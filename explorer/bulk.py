import gc
from collections.abc import Iterator
from contextlib import contextmanager

from addon.store import StoreError
from explorer.errors import UserError


@contextmanager
def bulk_work() -> Iterator[None]:
    """For a command that holds a whole capture: the collector would walk its many objects again and again."""
    gc.disable()
    try:
        yield
    except StoreError as error:
        raise UserError(str(error)) from None
    finally:
        gc.enable()
