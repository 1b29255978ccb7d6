"""Loads one page in a browser context of its own, and runs a script in it."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from explorer.browser.chromium import Chromium, proxy_settings
from explorer.browser.page_capture import keep_page
from explorer.browser.patience import Patience
from explorer.browser.tab import Change, Tab
from explorer.http.proxy import Proxy
from explorer.service.models import TaskResult
from explorer.settings import Settings
from explorer.tasks.task import Result, Task

_CLOSE_SECONDS = 5
_VALUE_BYTES = 4 << 20
# Chromium shows these as plain text or downloads them, so a script would find no elements.
_OTHER_XML = re.compile(r"^\s*application/(?!xhtml)[\w.-]+\+xml", re.IGNORECASE)


@asynccontextmanager
async def private_tab(chromium: Chromium, proxy: Proxy, user_agent: str) -> AsyncIterator[Tab]:
    """Cookies, storage, cache and service workers all end with it."""
    assert chromium.context.browser
    context = await chromium.context.browser.new_context(
        proxy=proxy_settings(proxy.url), user_agent=user_agent, accept_downloads=False
    )
    try:
        # Passive, so that a page may redirect by script as it would for a person.
        tab = await Tab.open(Chromium(context, user_agent), proxy, Patience(), passive=True)
        cdp = await context.new_cdp_session(tab.page)
        cdp.on("Fetch.requestPaused", partial(_show_as_xml, cdp))
        await cdp.send(
            "Fetch.enable", {"patterns": [{"resourceType": "Document", "requestStage": "Response"}]}
        )
        try:
            yield tab
        finally:
            await tab.close()
    finally:
        with suppress(PlaywrightError, TimeoutError):
            await asyncio.wait_for(context.close(), _CLOSE_SECONDS)


async def _show_as_xml(cdp: CDPSession, paused: dict[str, Any]) -> None:
    request, headers = {"requestId": paused["requestId"]}, paused.get("responseHeaders", [])
    types = [
        each for each in headers if each["name"].lower() == "content-type" and _OTHER_XML.match(each["value"])
    ]
    with suppress(PlaywrightError):  # the tab has gone on
        if not types or paused["responseStatusCode"] != 200:
            await cdp.send("Fetch.continueRequest", request)
            return
        types[0]["value"] = _OTHER_XML.sub("text/xml", types[0]["value"])
        body = await cdp.send("Fetch.getResponseBody", request)
        answer = {"responseCode": 200, "responseHeaders": headers, "body": body["body"]}
        await cdp.send("Fetch.fulfillRequest", request | answer)


def _returnable(outcome: str) -> dict[str, Any]:
    """The script's `value` or `error`, if the service can pass it on."""
    if len(outcome) > _VALUE_BYTES:
        return {"error": f"the script's value is larger than {_VALUE_BYTES >> 20} MiB"}
    try:
        return TaskResult.model_validate_json(outcome).model_dump(mode="json", exclude_unset=True)
    except ValueError:
        return {"error": "the script's value is nested too deeply, or is not valid Unicode"}


async def load_and_run(tab: Tab, task: Task, pages: list[Exchange], report: dict[str, Any]) -> None:
    """Fills in `report` as it goes, so that a failure keeps what came before. `pages` grows meanwhile."""
    error = await tab.load(task.url, Cause(kind="load"))
    if not error:
        await tab.observe(Change())
    shown = tab.url.partition("#")[0]
    page = next((each for each in reversed(pages) if each.url == shown), pages[0] if pages else None)
    if page and page.outcome != "delivered":
        error = f"{page.url} was {'held' if page.outcome == 'held' else 'not loaded'}: {page.reason}"
    elif page:
        report.update(url=tab.url, status_code=page.status)
    if error:
        report["error"] = error
    elif task.script:
        # The guard then takes what the script sends for our doing, and not for the page's own.
        await tab.announce(Cause(kind="action", page=tab.url, steps=("run the script",), event="script"))
        await keep_page(tab, Settings(), task, result := Result())
        report.update(_returnable(result.kept["injected"]))
        await tab.observe(Change())
