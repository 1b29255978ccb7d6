import asyncio
from pathlib import Path

import click

from addon.protocol.risks import RISKS
from addon.storage.store import Store
from explorer.cli.commands.options import GroupedCommand, given_settings, setting_flags
from explorer.errors import UserError
from explorer.settings import settings_from

_KINDS = [kind for kind in RISKS if kind != "sign-out"]
# Leave to do harm is given for one run.
_NOT_INHERITED = ("allow", "attach", "queue")

_EXAMPLES = """\b
Examples:
  gillnet replay out --proxy http://127.0.0.1:8080 --ca-file burp.pem
  gillnet replay out --cookie 'session=…' && gillnet export out --format burp --refreshed
  gillnet replay out --proxy 127.0.0.1:8080 -k --risky edit"""


@click.command("replay", cls=GroupedCommand, epilog=_EXAMPLES)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--risky", multiple=True, metavar="KIND", help=f"Also send these: {', '.join(_KINDS)}.")
@setting_flags(only=["Scope", "Safety", "Login", "Politeness", "Network"], without=["attach", "obey_robots"])
def command(folder: Path, risky: tuple[str, ...], **_: object) -> None:
    """Send one request of each kind again, through Burp if you wish, with fresh cookies and tokens.

    The crawl's scope, rate and login settings apply unless you give others.
    """
    from explorer.auth.given import with_credentials  # --help need not wait for these imports
    from explorer.replay.run import Replay

    risks = " ".join(risky).lower().replace(",", " ").split()
    if odd := [kind for kind in risks if kind not in _KINDS]:
        raise UserError(f"--risky takes {', '.join(_KINDS)}; not {odd[0]!r}.")
    given = given_settings()
    with Store.open(folder, create=False) as store:
        stored = store.get("settings") or {}
        inherited = {
            name: value
            for name, value in stored.items()
            if name not in _NOT_INHERITED and (name, value) != ("writes", "all")
        }
        settings = with_credentials(settings_from(inherited | given))
        replay = Replay(settings, store, risks, bool({"cookie", "header", "storage_state"} & set(given)))
        asyncio.run(replay.run())
    click.echo("\n".join(replay.summary()))
