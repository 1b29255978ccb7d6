"""Runs the user's own login code."""

import asyncio
import inspect
import runpy
import traceback
from pathlib import Path

from playwright.async_api import Page

from explorer.errors import UserError
from explorer.inputs import read_text
from explorer.system.environment import variables_shown

_SECONDS = 120


async def run_script(path: str, page: Page) -> None:
    read_text(path)  # for its messages about a file that cannot be read
    file = str(Path(path).expanduser())
    try:
        with variables_shown():
            login = runpy.run_path(file).get("login")
            if not inspect.iscoroutinefunction(login):
                raise UserError(f"{path} must define `async def login(page)`, for Playwright's async API.")
            await asyncio.wait_for(login(page), _SECONDS)
    except UserError:
        raise
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        place = f"{path}, line {lines[-1]}" if lines else path
        cause = str(error).partition("\n")[0]
        raise UserError(f"The login script failed ({place}): {type(error).__name__}: {cause}") from None
