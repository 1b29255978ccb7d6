"""A form that the guard holds has no answer to show, so it is recorded from its HTML, ahead of any tab."""

import re

from msgspec.structs import replace

from addon.protocol.events import Exchange
from addon.protocol.page_model import Button, Form
from dedup import url_shape
from dedup.sampler import context_of
from explorer.engine.kit import Kit
from explorer.forms import form_key, submission
from explorer.http.event_router import TaskTraffic
from explorer.tasks.control_budget import Trial, key_of
from explorer.tasks.submitting import cause_of, identity_of, other_functions, with_typed
from explorer.tasks.task import Task

_MOST_FIELDS = 300
_SAMPLES = 3  # of one button, on pages whose addresses differ only in their values
_SAMPLES_OF_A_FORM = 8  # under any query
_ROW = re.compile(r"\d+")
_VALUE = re.compile(r"=[^&]*")


async def rehearse(kit: Kit, task: Task, page: Exchange, watch: TaskTraffic) -> None:
    """Nothing reaches the target: the addon drops what the guard would deliver."""
    for form in page.found.forms:
        # A form with no fields at all mostly gets them from script.
        if not 0 < len(form.fields) <= _MOST_FIELDS or not (buttons := await _claim_buttons(kit, task, form)):
            continue
        values = kit.filler.fill(form.fields)
        for button in buttons:
            cause = replace(cause_of(page, form, button), rehearsal=True)
            cause = with_typed(cause, form.fields, values, kit.filler.marker)
            governed = range(len(values) if button is form.buttons[0] else 0)
            for each in (values, *other_functions(form.fields, values, governed)):
                await kit.client.send(submission(form, each, button), cause, watch)


async def _claim_buttons(kit: Kit, task: Task, form: Form) -> list[Button]:
    kinds: dict[str, Button] = {}
    for button in form.buttons:
        if button.method != "GET":
            kinds.setdefault(_ROW.sub("", button.name + button.control.label), button)
    if not kinds:
        return []
    place = _VALUE.sub("", url_shape(task.url)), context_of(task.url, task.cause.page)
    same_form = form_key(form.fields, task.url.partition("?")[0])
    claimed = []
    for kind, button in kinds.items():
        limits = {key_of(kind, place): _SAMPLES, key_of(kind, same_form): _SAMPLES_OF_A_FORM}
        trial = Trial(key_of("rehearsal", identity_of(form, button)), tuple(limits.items()))
        if await kit.scheduler.budget.claim(trial, int(task.key, 16)):
            await kit.scheduler.budget.score(limits)
            claimed.append(button)
    return claimed
