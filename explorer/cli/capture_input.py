"""Reads a file of captured traffic that the user names."""

import sys
from io import BytesIO
from pathlib import Path

import click

from addon.imports import Imported, read_records
from dedup import FormatError
from explorer.errors import UserError, printable

_PROBLEMS_SHOWN = 10
_LARGEST = 2 << 30  # all its requests and responses are held in memory


def read_captured(path: Path) -> list[Imported]:
    """What cannot be read is reported and skipped, unless that is all of it."""
    problems: list[str] = []
    try:
        if str(path) != "-" and path.stat().st_size > _LARGEST:
            raise UserError(f"{path} is over 2 GB. Save the traffic in several files.")
        with BytesIO(sys.stdin.buffer.read()) if str(path) == "-" else path.open("rb") as file:
            imported = list(read_records(file if file.seekable() else BytesIO(file.read()), problems))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except FormatError as error:
        raise UserError(f"{path} is {error}.") from None
    if not imported:
        raise UserError(
            f"{path} holds no request{f' ({problems[0]})' if problems else ''}."
            " Give mitmproxy flows, or HAR, Burp XML, JSON Lines or URLs in UTF-8."
        )
    for problem in problems[:_PROBLEMS_SHOWN]:
        click.echo(printable(f"{path}: {problem}"), err=True)
    if problems:
        click.echo(f"{path}: skipped {len(problems)}, read {len(imported)}.", err=True)
    return imported
