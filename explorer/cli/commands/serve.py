import secrets
from pathlib import Path

import click

from explorer.cli.commands.options import GroupedCommand, given_settings, setting_flags
from explorer.settings import settings_from

_SETTINGS = ["queue", "tabs", "Scope", "Safety", "user_agent", "proxy", "insecure", "ca_file", "browser"]
_EXAMPLES = """\b
Examples:
  gillnet serve --scope '*.example.com' --scope 127.0.0.1:9000
  curl -H "Authorization: Bearer $GILLNET_TOKEN" http://127.0.0.1:8700/tasks \\
    --json '{"target_url": "https://www.example.com", "inject_js": "document.title"}'"""


@click.command("serve", cls=GroupedCommand, epilog=_EXAMPLES)
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Listen here. [default: 127.0.0.1]")
@click.option(
    "--port",
    default=8700,
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Listen on this port; 0 picks a free one. [default: 8700]",
)
@click.option(
    "--token",
    envvar="GILLNET_TOKEN",
    default="",
    help="The bearer token that callers must send; or set GILLNET_TOKEN. By default a new one.",
)
@click.option(
    "--max-tasks",
    default=1000,
    type=click.IntRange(1),
    metavar="N",
    help="Refuse more unfinished tasks than this. [default: 1000]",
)
@click.option("-o", "--output", metavar="DIR", help="Keep the tasks here. [default: gillnet-service]")
@setting_flags(only=_SETTINGS)
def command(host: str, port: int, token: str, max_tasks: int, **_: object) -> None:
    """Take tasks over HTTP: load a page, run a script in it, and return its value and the requests.

    --scope is the allow list, for targets and for notify addresses. /openapi.json describes the interface.
    """
    settings = settings_from({"output": "gillnet-service"} | given_settings())
    import asyncio
    import signal

    from explorer.cli.run import set_up_logging
    from explorer.service.server import Service
    from explorer.service.task_store import open_tasks

    set_up_logging()
    # Uvicorn raises the signal again once it has stopped, and the browser has yet to be closed then.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    with open_tasks(Path(settings.output)) as tasks:
        service = Service(settings, tasks, token.strip() or secrets.token_urlsafe(24), max_tasks)
        asyncio.run(service.run(host, port, show_token=not token.strip()))
