"""What the user asked to keep of each rendered page."""

import json
from typing import Any

from explorer.browser.tab import AgentFailed, Tab, TabBroken
from explorer.settings import Settings
from explorer.tasks.task import Result, Task
from explorer.tasks.text_search import search_text

SCRIPT_SECONDS = 10


def _error_in(answer: dict[str, Any]) -> str:
    problem = answer.get("exceptionDetails")
    return str(problem.get("exception", {}).get("description", problem["text"])) if problem else ""


async def _run_script(tab: Tab, script: str) -> str:
    """JSON with the script's `value` or `error`. As in a console, that of its last expression."""
    block = f"{{{script}\n}}"  # so that its names do not clash with the page's
    try:
        answer = await tab.evaluate(block, SCRIPT_SECONDS)
        # Only the console's mode takes await at the top level, but it does not wait for a final promise.
        if _error_in(answer).startswith("SyntaxError") and "await" in script:
            answer = await tab.evaluate(block, SCRIPT_SECONDS, replMode=True)
    except AgentFailed as failure:  # such as a value that JSON cannot hold
        return json.dumps({"error": str(failure)})
    except TabBroken as failure:
        if tab.page.is_closed():
            raise
        await tab.interrupt()  # so that the page can still be explored
        return json.dumps({"error": str(failure)})
    error = _error_in(answer)
    return json.dumps({"error": error} if error else {"value": answer["result"].get("value")})


async def keep_page(tab: Tab, settings: Settings, task: Task, result: Result) -> None:
    if settings.reads_text:
        search_text(settings, await tab.read("text"), result)
    if settings.store_pages:
        result.kept["dom"] = await tab.read("dom")
    if task.script:
        result.kept["injected"] = await _run_script(tab, task.script)
