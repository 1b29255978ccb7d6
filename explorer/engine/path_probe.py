"""Tries a list of paths, and tells those that exist from a site's "not found" page, whatever its status."""

import asyncio
import secrets
from importlib.resources import files
from urllib.parse import quote, urljoin, urlsplit

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Hint
from dedup import Request
from explorer.errors import UserError
from explorer.http.client import Client
from explorer.inputs import entries, read_text
from explorer.settings import Settings
from explorer.tasks.task import Scheduler

_AT_ONCE = 8


def paths_to_probe(settings: Settings) -> list[str]:
    if settings.path_list:
        if paths := entries(read_text(settings.path_list)):
            return paths
        raise UserError(f"{settings.path_list} holds no paths.")
    if settings.probe_paths:
        return entries(files(__package__).joinpath("common-paths.txt").read_text())
    return []


def same_answer(one: Exchange, other: Exchange) -> bool:
    """Error pages often repeat the path that was asked for, so text and query strings do not count."""
    return (one.status, one.content_type, one.structure, urlsplit(one.location).path) == (
        other.status, other.content_type, other.structure, urlsplit(other.location).path
    )  # fmt: skip


async def probe(client: Client, scheduler: Scheduler, base: str, paths: list[str]) -> None:
    turns = asyncio.Semaphore(_AT_ONCE)

    async def ask(path: str) -> Exchange:
        url = urljoin(base, "./" + quote(path.lstrip("/"), safe="/?=&%"))
        async with turns:
            return await client.send(Request("GET", url), Cause(kind="probe"))

    async def try_path(path: str) -> None:
        answer = await ask(path)
        exists = answer.outcome == "delivered" and answer.status not in (404, 410)
        if exists and not any(same_answer(answer, missing) for missing in nonsense):
            scheduler.discover(None, [Hint(answer.url, "probe")], Cause(page=base))

    name = secrets.token_hex(6)
    nonsense = await asyncio.gather(
        *(ask(shape.format(name)) for shape in ("{}", "{}/", ".{}", "{}.php", "api/{}"))
    )
    await asyncio.gather(*map(try_path, paths))
