"""A form that the guard holds has no answer to show, so it is recorded from its HTML, ahead of any tab."""

import re
from collections import defaultdict

from addon.protocol.events import Exchange
from addon.protocol.page_model import Button, Form
from dedup import function_shape, url_shape
from dedup.sampler import context_of
from dedup.structure import akin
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


class DryRuns:
    def __init__(self, client: Client, budget: ControlBudget, filler: Filler) -> None:
        self._client, self._budget, self._filler = client, budget, filler
        # The structures of the pages to which each button has been posted, if they are its own.
        self._own_pages: dict[str, list[int]] = defaultdict(list)

    async def record_forms(self, page: Exchange, task: Task) -> list[Form]:
        """Returns the forms that the guard would send."""
        sendable = []
        for form in page.found.forms:
            # A form with no fields at all mostly gets them from script.
            if not 0 < len(form.fields) <= _MOST_FIELDS or not (
                buttons := await self._claim_buttons(page, task, form)
            ):
                continue
            values = self._filler.fill(form.fields)
            for button in buttons:
                cause = with_typed(cause_of(page, form, button), form.fields, values, self._filler.marker)
                governed = range(len(values) if button is form.buttons[0] else 0)
                for each in (values, *other_functions(form.fields, values, governed)):
                    if await self._client.dry_run(submission(form, each, button), cause):
                        sendable.append(form)
        return sendable

    async def _claim_buttons(self, page: Exchange, task: Task, form: Form) -> list[Button]:
        if not (kinds := _kinds_of_button(page, form)):
            return []
        place = _VALUE.sub("", url_shape(task.url)), context_of(task.url, task.cause.page)
        same_form = form_key(form.fields, task.url.partition("?")[0])
        claimed = []
        for kind, button in kinds.items():
            limits = {key_of(kind, place): _SAMPLES, key_of(kind, same_form): _SAMPLES_OF_A_FORM}
            trial = Trial(key_of("dry run", identity_of(form, button)), tuple(limits.items()))
            if task.own:
                trial = Trial(trial.slot + task.own, ())
            elif self._only_repeats_options(page, button, key_of(kind, same_form)):
                continue
            if await self._budget.claim(trial, task.number):
                await self._budget.score(trial, Gain())
                claimed.append(button)
        return claimed

    def _only_repeats_options(self, page: Exchange, button: Button, form: str) -> bool:
        """A form that is posted to its own page takes the page's filters along, and is the same under each.

        On several unlike pages, it is part of the layout.
        """
        if button.action != page.url or page.structure is None:
            return False
        earlier = self._own_pages[form + function_shape(page.url)]
        is_known = len(earlier) >= _SAMPLES or any(akin(page.structure, each) for each in earlier)
        if not is_known:
            earlier.append(page.structure)
        return is_known and "?" in page.url


def _kinds_of_button(page: Exchange, form: Form) -> dict[str, Button]:
    kinds: dict[str, Button] = {}
    for button in form.buttons:
        # A script takes over a dialog's "Cancel". Held in its name, the form would be held for good.
        closes = len(form.buttons) > 1 and not button.name and says("closes", button.control.name)
        needs_tab = button.awaits_script and page.found.scripted
        if button.method != "GET" and not (needs_tab or (closes and len(button.control.name.split()) == 1)):
            kinds.setdefault(_ROW.sub("", button.name + button.control.label), button)
    return kinds
