"""What the last run of `gillnet access` came to."""

import msgspec

from addon.storage.store import Store

_NAME = "access"


class AccessResult(msgspec.Struct, frozen=True):
    compared: int
    broken: dict[str, list[str]]  # by "METHOD URL": who else got the first user's content
    unread: list[str]  # those that could not be compared


def access_result(store: Store) -> AccessResult | None:
    stored = store.get(_NAME)
    return msgspec.convert(stored, AccessResult) if stored else None


def put_access_result(store: Store, result: AccessResult) -> None:
    store.set(_NAME, result)
