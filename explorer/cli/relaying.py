"""What the commands that send a folder's requests again have in common."""

import asyncio
import signal
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

import click

from addon.protocol.risks import RISKS
from explorer.cli.commands.options import setting_flags
from explorer.errors import UserError, printable

_KINDS = [kind for kind in RISKS if kind != "sign-out"]


def _risks(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    risks = " ".join(values).lower().replace(",", " ").split()
    if odd := [kind for kind in risks if kind not in _KINDS]:
        raise UserError(f"--risky takes {', '.join(_KINDS)}; not {odd[0]!r}.")
    return risks


def _patterns(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    from addon.scope import Patterns

    try:
        Patterns(values)
    except ValueError as error:
        raise UserError(f"--match: {error}.") from None
    return values


folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
risky_option = click.option(
    "--risky", multiple=True, callback=_risks, metavar="KIND", help=f"Also send these: {', '.join(_KINDS)}."
)
match_option = click.option(
    "--match",
    multiple=True,
    callback=_patterns,
    metavar="PATTERN",
    help="Only URLs with this keyword, glob or regex.",
)
sending_flags = setting_flags(
    only=["Scope", "Safety", "Login", "Politeness", "Network"], without=["attach", "obey_robots"]
)


def say(*lines: str) -> None:
    click.echo("\n".join(map(printable, lines)))


def run_until_signal(work: Coroutine[Any, Any, None]) -> int:
    """Returns the exit status: 0 unless a signal ended the work."""
    from explorer.cli.run import set_up_logging  # --help need not wait for these imports
    from explorer.cli.signals import STOP_SIGNALS

    received: list[signal.Signals] = []

    async def run() -> None:
        task = asyncio.create_task(work)

        def stop(number: signal.Signals) -> None:
            if not received:  # a second one must not break off the cleaning up
                received.append(number)
                task.cancel()

        for number in STOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, stop, number)
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()

    set_up_logging()
    asyncio.run(run())
    return 128 + received[0] if received else 0
