"""What each run of sqlmap came to."""

import msgspec

from addon.storage.store import Store

_NAME = "scan"
_WRITES = "scanned_writes"


class ScanResult(msgspec.Struct, frozen=True):
    method: str
    url: str
    folder: str  # of sqlmap's own output, within the crawl's
    flags: tuple[str, ...]  # the user's, for sqlmap
    points: dict[str, str]  # each injectable input, with its techniques
    problem: str = ""  # why it is no full test


def scan_results(store: Store) -> dict[str, ScanResult]:
    return msgspec.convert(store.get(_NAME) or {}, dict[str, ScanResult])


def put_scan_result(store: Store, key: str, result: ScanResult) -> None:
    store.set(_NAME, (store.get(_NAME) or {}) | {key: msgspec.to_builtins(result)})


def scanned_writes(store: Store) -> list[str]:
    """The method and URL of each write that sqlmap repeated. Nothing tracks the records that this made."""
    return list(store.get(_WRITES) or ())


def note_scanned_write(store: Store, request: str) -> None:
    store.set(_WRITES, sorted({*scanned_writes(store), request}))


def injections(store: Store) -> list[tuple[str, str, str, str, str]]:
    """The method, URL, input, techniques and folder of each, once."""
    found = {
        (each.method, each.url, name): (techniques, each.folder)
        for each in scan_results(store).values()
        for name, techniques in each.points.items()
    }
    return [(*point, *details) for point, details in found.items()]
