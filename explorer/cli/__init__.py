"""The `gillnet` command."""

import copy
import errno
import importlib
import os
import signal
import sys
from typing import NoReturn

import click
from click.shell_completion import CompletionItem

from addon.system.terminal import plain_output
from explorer.errors import UserError, printable
from explorer.system.environment import hide_variables

# The summaries stand here so that `gillnet --help` imports no command.
_COMMANDS = {
    "crawl": "Crawl a site, and log one request of each kind.",
    "demo": "Crawl a small practice shop on this machine.",
    "browse": "Browse by hand, log the requests, and leave the session to a crawl.",
    "export": "Write the kept requests for Burp, sqlmap and other tools.",
    "scan": "Run your sqlmap on each input that a crawl found, with a live session.",
    "relay": "Be a scanner's proxy, and keep its session and tokens fresh.",
    "access": "List the reads that give one user's content to another, or to nobody.",
    "replay": "Send the kept requests again, through Burp or with a fresh session.",
    "cleanup": "Delete the records that a crawl created, and list those that are left.",
    "report": "Write the HTML report of an output folder.",
    "diff": "Show the routes and parameters that one crawl has and another lacks.",
    "import": "Add HAR, Burp XML, mitmproxy flows, OpenAPI or Postman files to an output folder.",
    "dedup": "Keep one URL of each kind, from a list or a capture.",
    "links": "Find dead links, and linked domains that anybody could register.",
    "worker": "Do the tasks of crawls and services on a Redis queue.",
    "serve": "Take tasks over HTTP: load a page, run a script.",
    "status": "Show a fleet's workers, queues and rate.",
    "setup": "Install a browser if there is none, and show where things are.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        declared: click.Command = importlib.import_module(f"explorer.cli.commands.{cmd_name}").command

        def run(**parameters: object) -> object:
            hide_variables()  # the flags have read them by now
            assert declared.callback
            return declared.callback(**parameters)

        command = copy.copy(declared)
        command.callback = run
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            result = super().invoke(ctx)
            print(end="", flush=True)  # or a full disk would show only as Python exits
            return result
        except BrokenPipeError as error:  # click would end without a word
            _end_unwritten(error)
        except KeyboardInterrupt:  # click would give status 1
            sys.exit(128 + signal.SIGINT)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = (name for name in _COMMANDS if name.startswith(incomplete))
        flags = click.Command.shell_complete(self, ctx, incomplete)
        return [*(CompletionItem(name, help=_COMMANDS[name]) for name in names), *flags]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="\b\nExamples:\n  gillnet demo\n  gillnet crawl https://app.example.com -o out",
)
@click.version_option(package_name="gillnet")
def gillnet() -> None:
    """Find every request that a web application can make. Only for systems you are authorised to test."""


def _end_unwritten(error: OSError) -> NoReturn:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Python flushes standard output once more as it exits
    sys.exit(printable(f"gillnet: Cannot write {error.filename or 'the output'}: {error.strerror}."))


def main() -> None:
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115  it is None after `>&-`
    plain_output()
    try:
        gillnet(prog_name="gillnet")
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            _end_unwritten(error)
        from addon.storage.store import StoreError  # --help need not wait for this import

        if not isinstance(error, UserError | StoreError):
            raise
        sys.exit(f"gillnet: {printable(str(error))}")
