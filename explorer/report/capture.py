"""Reads the requests in an output folder from Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from addon.exports import risk_kind
from addon.protocol.records import Entry
from addon.storage.regroup import kept
from addon.storage.store import DATABASE, Store


@dataclass(frozen=True, slots=True)
class CapturedRequest:
    """The request that was kept to stand for all of its kind."""

    method: str  # "WS" for a WebSocket message, which is then the body
    url: str
    headers: tuple[tuple[str, str], ...]
    body: bytes
    status: int  # 0 if no answer came
    template: str  # its kind, such as https://shop.test/orders/{int}
    risk: str  # the harm that sending it can do, such as "delete"; empty unless it is in `Capture.risky`
    held: bool  # the guard kept it from the target
    page: str  # the URL of the page that made it
    steps: tuple[str, ...]  # what was done on that page to make it


@dataclass(frozen=True, slots=True)
class Capture:
    """The kept requests of a folder, oldest first. Iteration leaves out the risky ones."""

    requests: tuple[CapturedRequest, ...]  # as in requests.jsonl
    risky: tuple[CapturedRequest, ...]  # as in risky.jsonl: these can sign out, change, delete or pay

    def __iter__(self) -> Iterator[CapturedRequest]:
        return iter(self.requests)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """`open_capture` has closed the database already."""


def open_capture(folder: str | Path) -> Capture:
    """Reads an output folder as it is now. A crawl may still be writing to it.

        for request in open_capture("out"):
            print(request.method, request.url)

    Raises FileNotFoundError if the folder holds no capture, and StoreError if that cannot be read.
    """
    path = Path(folder).expanduser()
    if not (path / DATABASE).is_file():
        raise FileNotFoundError(f"{path} holds no {DATABASE}. Name the output folder of a crawl.")
    with Store.reading(path) as store:
        requests = [_captured(entry) for entry in kept(store)]
    return Capture(
        requests=tuple(request for request in requests if not request.risk),
        risky=tuple(request for request in requests if request.risk),
    )


def _captured(entry: Entry) -> CapturedRequest:
    record = entry.record
    return CapturedRequest(
        method=record.method,
        url=record.url,
        headers=record.headers,
        body=record.body,
        status=record.status,
        template=entry.template,
        risk=risk_kind(record),
        held=record.outcome == "held",
        page=record.page,
        steps=record.steps,
    )
