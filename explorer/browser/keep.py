"""What the user asked to keep of each rendered page."""

import json

from explorer.browser.tab import Tab
from explorer.settings import Settings
from explorer.steering.words import search_text
from explorer.task import Result, Task

SCRIPT_SECONDS = 10


async def _run_script(tab: Tab, script: str) -> str:
    """JSON with the script's `value` or `error`. As in a console, that of its last expression."""
    answer = await tab.evaluate(script, SCRIPT_SECONDS)
    if problem := answer.get("exceptionDetails"):
        return json.dumps({"error": problem.get("exception", {}).get("description", problem["text"])})
    return json.dumps({"value": answer["result"].get("value")})


async def keep_page(tab: Tab, settings: Settings, task: Task, result: Result) -> None:
    if settings.reads_text:
        search_text(settings, await tab.read("text"), result)
    if settings.store_pages:
        result.kept["dom"] = await tab.read("dom")
    if task.script:
        result.kept["injected"] = await _run_script(tab, task.script)
