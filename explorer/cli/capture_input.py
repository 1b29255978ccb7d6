"""Reads the files of captured traffic and the API descriptions that the user names."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import click

from addon.imports import Description, Imported, is_environment, load_description, read_records, variables_of
from dedup import FormatError
from explorer.errors import UserError, printable

_PROBLEMS_SHOWN = 10


def read_captured(
    paths: Sequence[Path], server: str = "", variables: Mapping[str, str] | None = None
) -> Iterator[Imported]:
    """What cannot be read is reported and skipped, unless that is all of a file."""
    descriptions: dict[Path, Description] = {}
    environment: dict[str, str] = {}
    has_captures = False
    for path in paths:
        with _naming(path), _opened(path) as (file, location):
            if not (document := load_description(file)):
                has_captures = True
                yield from _captured(path, file)
            elif is_environment(document):
                environment |= variables_of(document["values"])
            else:
                descriptions[path] = Description(document, location)
    if not descriptions and (server or variables or not has_captures):
        raise UserError(
            "--server, --var and Postman environments need an OpenAPI, Swagger or Postman collection file."
        )
    for path, description in descriptions.items():
        with _naming(path):
            records = description.imported(server, environment | dict(variables or {}))
        _show(path, [f"{remark}." for remark in description.remarks])
        _report(path, len(records), description.problems)
        yield from records


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except FormatError as error:
        raise UserError(f"{path} is {error}.") from None


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, Path | None]]:
    """A file in which the readers can seek, and its path unless it is the copy of a pipe."""
    piped = str(path) == "-"
    with nullcontext(sys.stdin.buffer) if piped else path.open("rb") as file:
        if not piped and file.seekable():
            yield file, path
            return
        with TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy, None


def _captured(path: Path, file: BinaryIO) -> Iterator[Imported]:
    problems: list[str] = []
    count = 0
    try:
        for imported in read_records(file, problems):
            count += 1
            yield imported
    except FormatError as error:
        if not count:
            raise
        problems.insert(0, f"the rest is {error}")
    _report(path, count, problems)


def _report(path: Path, count: int, problems: list[str]) -> None:
    if not count:
        raise UserError(
            f"{path} holds no request{f' ({problems[0]})' if problems else ''}. Give mitmproxy flows,"
            " or HAR, Burp XML, JSON Lines, URLs, OpenAPI or a Postman collection in UTF-8."
        )
    _show(path, problems)
    if problems:
        click.echo(f"{path}: skipped {len(problems)}, read {count}.", err=True)


def _show(path: Path, lines: list[str]) -> None:
    for line in lines[:_PROBLEMS_SHOWN]:
        click.echo(printable(f"{path}: {line}"), err=True)
