"""A task without a browser: one request and, in static mode, the forms of the page that it gives."""

from collections.abc import Iterable

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Button, Form, Hint
from addon.protocol.records import NEVER_ACCEPTED, Gap
from dedup import Request
from explorer.auth.session import Session
from explorer.engine.dry_run import DryRuns
from explorer.forms import Filler, form_key, own_fields, submission
from explorer.frontier.real_paths import has_samples
from explorer.frontier.revisits import CHECK
from explorer.settings import Settings
from explorer.tasks.submitting import (
    LAST_ATTEMPT,
    cause_of,
    identity_of,
    refused,
    submitters,
    with_first_values,
    with_typed,
)
from explorer.tasks.task import Read, Result, Scheduler, Task
from explorer.tasks.text_search import search_text
from explorer.tasks.url_traits import url_traits
from explorer.tasks.yields import Trial

_MOST_FORM_STEPS = 8
_MOST_REDIRECTS = 5
_DOCUMENTS = ("text/html", "application/xhtml+xml", "image/svg+xml")


class Fetch:
    def __init__(
        self,
        task: Task,
        settings: Settings,
        session: Session,
        scheduler: Scheduler,
        filler: Filler,
        dry_runs: DryRuns,
    ) -> None:
        self._task = task
        self._settings = settings
        self._session = session
        self._scheduler = scheduler
        self._filler = filler
        self._dry_runs = dry_runs
        self._generation = session.generation
        self._submitted: set[str] = set()
        self._result = Result()

    async def run(self) -> Result:
        task, result, settings = self._task, self._result, self._settings
        target = task.target
        request = Request(target.method, target.url, target.headers, target.body)
        exchange = await self._send(request, task.cause, document=target.role == "page")
        result.status, result.structure = exchange.status, exchange.structure
        result.productive = exchange.novel and target.method != "GET"
        if exchange.worth_retrying and not exchange.is_write:
            result.retry, result.error = True, exchange.reason or f"status {exchange.status}"
        elif exchange.location:
            redirect = Hint(exchange.location, "redirect", target.role)
            self._scheduler.discover(task, [redirect], Cause(page=task.cause.page))
        elif exchange.outcome == "delivered":
            result.wrote = exchange.is_write and exchange.novel
            if target.source == CHECK:
                return result
            if (
                result.status == 200
                and exchange.content_type.endswith("json")
                and not has_samples(target.url)
            ):
                result.examples.append(target.url)
            if settings.reads_text:
                search_text(settings, exchange.found.text, result)
            is_page = target.role != "data" and exchange.content_type in _DOCUMENTS
            if is_page and target.method == "GET" and not task.beyond:
                await self._use_page(exchange)
        if settings.audit:
            result.page = exchange
            if result.needs_tab and not exchange.found.hints:
                # A large page's come late, and must not pass for the work of script.
                await self._session.client.proxy.flush(hints=True)
        return result

    async def _send(self, request: Request, cause: Cause, *, document: bool = True) -> Exchange:
        exchange = await self._session.client.send(request, cause, self._task, document=document)
        if not self._task.beyond:
            await self._session.check([exchange], self._generation, request.url)
        return exchange

    async def _use_page(self, page: Exchange) -> None:
        settings, result = self._settings, self._result
        if page.structure is not None:
            result.reads = [Read(page.url, page.structure)]
        result.forms = _traits_of(page.found.forms, page.url)
        result.parts, result.is_shell = tuple(map(str, page.found.parts)), page.found.is_shell
        if settings.mode != "static":
            result.needs_tab = page.found.scripted or settings.renders_every_page
        if settings.no_actions:
            return
        if settings.mode == "static":
            await self._submit_forms(page, ())
            return
        forms = await self._dry_runs.record_forms(page, self._task)
        result.sendable_forms = _traits_of(forms, page.url)
        if result.needs_tab:
            return
        # A form may lead to a page with script, so it is left to a tab.
        for form in page.found.forms:
            for button in form.buttons:
                result.needs_tab |= await self._claim(form, button)
        result.productive = result.needs_tab

    async def _claim(self, form: Form, button: Button) -> bool:
        identity = identity_of(form, button)
        if identity in self._submitted:
            return False
        self._submitted.add(identity)
        return await self._scheduler.budget.claim(Trial(identity + self._task.own, ()), self._task.number)

    async def _submit_forms(self, page: Exchange, steps: tuple[str, ...]) -> None:
        spent = False  # whether the page's tokens have been used
        for identity in [identity_of(form, each) for form in page.found.forms for each in submitters(form)]:
            if (found := _find(page, identity)) is None or not await self._claim(*found):
                continue
            if spent and page.method == "GET":
                page = await self._send(Request("GET", page.url), Cause(kind="link", page=page.url))
                found = _find(page, identity) or found
            answer = await self._submit(page, *found, steps)
            spent |= found[1].method != "GET" and answer.outcome == "delivered"
            if answer.outcome == "delivered" and len(steps) < _MOST_FORM_STEPS:
                await self._submit_forms(answer, cause_of(page, *found, steps).steps)

    async def _submit(self, page: Exchange, form: Form, button: Button, steps: tuple[str, ...]) -> Exchange:
        """Returns the last page that the form led to."""
        identity, first = identity_of(form, button), form.fields
        cause = cause_of(page, form, button, steps)
        complaints: tuple[str, ...] = ()
        for attempt in range(LAST_ATTEMPT + 1):
            values = self._filler.fill(with_first_values(form.fields, first), complaints, attempt)
            typed = with_typed(cause, form.fields, values, self._filler.marker)
            sent = await self._send(submission(form, values, button), typed)
            self._result.productive |= sent.novel
            self._result.wrote |= sent.novel and sent.outcome == "delivered" and sent.is_write
            answer = await self._follow_redirects(sent)
            again = _find(answer, identity)
            blamed = tuple(field.complaint for field in again[0].fields if field.complaint) if again else ()
            complaints = tuple(text for text in answer.found.complaints if text not in page.found.complaints)
            if not (refused([sent]) or (again and (blamed or complaints))):
                return answer
            if again is None and page.method == "GET":
                again = _find(await self._send(Request("GET", page.url), Cause(kind="link")), identity)
            form, button = again or (form, button)
        reason = next(iter(blamed + complaints), f"status {sent.status}")
        self._result.gaps.append(Gap("form", page.url, f"{cause.steps[-1]}{NEVER_ACCEPTED}{reason}"))
        return answer

    async def _follow_redirects(self, exchange: Exchange) -> Exchange:
        for _ in range(_MOST_REDIRECTS):
            if exchange.location:
                exchange = await self._send(
                    Request("GET", exchange.location), Cause(kind="link", page=exchange.url)
                )
        return exchange


def _traits_of(forms: Iterable[Form], page: str) -> tuple[str, ...]:
    """The same for a form under each record that has it, and under each filter."""
    keys = (
        form_key(own_fields(form.fields, page), "http://" + url_traits(form.buttons[0].action).words[0])
        for form in forms
    )
    return tuple({f"form {key}" for key in keys})


def _find(page: Exchange, identity: str) -> tuple[Form, Button] | None:
    pairs = ((form, button) for form in page.found.forms for button in form.buttons)
    return next((pair for pair in pairs if identity_of(*pair) == identity), None)
