"""A form that the guard holds has no answer to show, so it is recorded from its HTML, ahead of any tab."""

import re

from addon.protocol.events import Exchange
from addon.protocol.page_model import Button, Form
from dedup import url_shape
from dedup.sampler import context_of
from explorer.forms import Filler, form_key, submission
from explorer.http.client import Client
from explorer.tasks.control_budget import ControlBudget, key_of
from explorer.tasks.submitting import cause_of, identity_of, other_functions, with_typed
from explorer.tasks.task import Task
from explorer.tasks.words import says
from explorer.tasks.yields import Gain, Trial

_MOST_FIELDS = 300
_SAMPLES = 3  # of one button, on pages whose addresses differ only in their values
_SAMPLES_OF_A_FORM = 8  # under any query
_ROW = re.compile(r"\d+")
_VALUE = re.compile(r"=[^&]*")


async def dry_run_forms(
    page: Exchange, task: Task, client: Client, budget: ControlBudget, filler: Filler
) -> list[Form]:
    """Returns the forms that the guard would send."""
    sendable = []
    for form in page.found.forms:
        # A form with no fields at all mostly gets them from script.
        if not 0 < len(form.fields) <= _MOST_FIELDS or not (
            buttons := await _claim_buttons(budget, task, form)
        ):
            continue
        values = filler.fill(form.fields)
        for button in buttons:
            cause = with_typed(cause_of(page, form, button), form.fields, values, filler.marker)
            governed = range(len(values) if button is form.buttons[0] else 0)
            for each in (values, *other_functions(form.fields, values, governed)):
                if await client.dry_run(submission(form, each, button), cause):
                    sendable.append(form)
    return sendable


async def _claim_buttons(budget: ControlBudget, task: Task, form: Form) -> list[Button]:
    kinds: dict[str, Button] = {}
    for button in form.buttons:
        # A script takes over a dialog's "Cancel". Held in its name, the form would be held for good.
        closes = len(form.buttons) > 1 and not button.name and says("closes", button.control.name)
        if button.method != "GET" and not (closes and len(button.control.name.split()) == 1):
            kinds.setdefault(_ROW.sub("", button.name + button.control.label), button)
    if not kinds:
        return []
    place = _VALUE.sub("", url_shape(task.url)), context_of(task.url, task.cause.page)
    same_form = form_key(form.fields, task.url.partition("?")[0])
    claimed = []
    for kind, button in kinds.items():
        limits = {key_of(kind, place): _SAMPLES, key_of(kind, same_form): _SAMPLES_OF_A_FORM}
        trial = Trial(key_of("dry run", identity_of(form, button)), tuple(limits.items()))
        if task.own:
            trial = Trial(trial.slot + task.own, ())
        if await budget.claim(trial, task.number):
            await budget.score(trial, Gain())
            claimed.append(button)
    return claimed
