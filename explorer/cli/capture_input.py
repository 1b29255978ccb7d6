"""Reads the files of captured traffic and the API descriptions that the user names."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import click

from addon.imports import Description, Imported, is_environment, load_description, read_records, variables_of
from dedup import FormatError
from explorer.errors import UserError, printable

_PROBLEMS_SHOWN = 10
_LARGEST = 2 << 30  # all its requests and responses are held in memory


def read_captured(
    paths: Sequence[Path], server: str = "", variables: Mapping[str, str] | None = None
) -> list[Imported]:
    """What cannot be read is reported and skipped, unless that is all of a file."""
    imported: list[Imported] = []
    descriptions: dict[Path, Description] = {}
    environment: dict[str, str] = {}
    for path in paths:
        with _naming(path):
            match _read(path):
                case Description(document) if is_environment(document):
                    environment |= variables_of(document["values"])
                case Description() as description:
                    descriptions[path] = description
                case list(records):
                    imported += records
    if not descriptions and (server or variables or not imported):
        raise UserError(
            "--server, --var and Postman environments need an OpenAPI, Swagger or Postman collection file."
        )
    for path, description in descriptions.items():
        with _naming(path):
            records = description.imported(server, environment | dict(variables or {}))
        _show(path, [f"{remark}." for remark in description.remarks])
        imported += _reported(path, records, description.problems)
    return imported


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except FormatError as error:
        raise UserError(f"{path} is {error}.") from None


def _read(path: Path) -> Description | list[Imported]:
    piped = str(path) == "-"
    if not piped and path.stat().st_size > _LARGEST:
        raise UserError(f"{path} is over 2 GB. Save the traffic in several files.")
    with BytesIO(sys.stdin.buffer.read()) if piped else path.open("rb") as opened:
        file = opened if opened.seekable() else BytesIO(opened.read())
        if document := load_description(file):
            return Description(document, path if file is opened and not piped else None)
        records: list[Imported] = []
        problems: list[str] = []
        try:
            records.extend(read_records(file, problems))
        except FormatError as error:
            if not records:
                raise
            problems.insert(0, f"the rest is {error}")
    return _reported(path, records, problems)


def _reported(path: Path, imported: list[Imported], problems: list[str]) -> list[Imported]:
    if not imported:
        raise UserError(
            f"{path} holds no request{f' ({problems[0]})' if problems else ''}. Give mitmproxy flows,"
            " or HAR, Burp XML, JSON Lines, URLs, OpenAPI or a Postman collection in UTF-8."
        )
    _show(path, problems)
    if problems:
        click.echo(f"{path}: skipped {len(problems)}, read {len(imported)}.", err=True)
    return imported


def _show(path: Path, lines: list[str]) -> None:
    for line in lines[:_PROBLEMS_SHOWN]:
        click.echo(printable(f"{path}: {line}"), err=True)
