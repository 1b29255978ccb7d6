"""Goes through the steps of a login form that it has never seen. Each secret is sent once."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import Literal, NoReturn

from playwright.async_api import ElementHandle

from explorer.auth.given import one_time_code
from explorer.auth.login_tab import LoginTab
from explorer.auth.survey import Survey, survey
from explorer.errors import UserError
from explorer.http.login_words import says
from explorer.settings import Settings
from explorer.tasks.words import says as says_of_forms

Secret = Literal["username", "password", "code"]

_MOST_OPENERS = 3
_MOST_QUESTIONS = 3
_PATIENCE_SECONDS = 4  # for a page that has come to rest without showing what we wait for
_LOOK_SECONDS = 0.05
_SHORT_PAGE = 400
_BY_HAND = "Try --login-script, or log in by hand with `gillnet browse`."


class NoForm(UserError):
    pass


def _complaints(before: str, now: str) -> list[str]:
    old = set(before.splitlines())
    lines = [line.strip() for line in now.splitlines() if line.strip() and line not in old]
    return [line for line in lines if says("rejects", line) or says_of_forms("complains", line)]


class FormLogin:
    def __init__(self, tab: LoginTab, settings: Settings) -> None:
        self._tab = tab
        self._settings = settings
        self._sent: set[Secret] = set()
        self._text = ""  # of the page before the last step
        self._credentials: object = None  # what the browser held then

    async def run(self) -> None:
        view = await self._open_form()
        if not view.password:
            view = await self._send(view, "username", until=lambda now: bool(now.password))
            if not view.password:
                self._reject(view, "it did not go on to ask for the password")
        view = await self._send(view, "password", until=lambda now: not now.password)
        if "code" not in self._sent and not view.password and await self._asks_for_code(view):
            view = await self._send(view, "code", until=lambda now: not now.codes)
            if view.codes:
                self._reject(view, "it asked for the code again")
        await self._check_accepted(view)
        await self._answer_questions(view)

    async def _open_form(self) -> Survey:
        view = await self._look(lambda now: bool(now.password or now.username or now.opener))
        for _ in range(_MOST_OPENERS):
            if view.password or (view.username and view.sure) or not view.opener:
                break
            self._tab.opened_form = True
            await _press(view.opener)
            view = await self._look(lambda now: bool(now.password or now.username or now.opener))
        if not (view.password or view.username):
            advice = "Check --login-url, or give --basic-auth."
            raise NoForm(f"No login form was found at {self._tab.address}. {advice} {_BY_HAND}")
        return view

    async def _send(self, view: Survey, secret: Secret, until: Callable[[Survey], bool]) -> Survey:
        tab, settings = self._tab, self._settings
        tab.note_form()
        self._text, self._credentials = view.text, await tab.credentials()
        last = view.password or view.username
        await tab.begin_step(f"type the {secret}")
        if secret != "code" and view.username and settings.username:
            await _type(view.username, settings.username)
        if secret == "password" and view.password:
            await _type(view.password, settings.password)
        if secret != "username" and view.codes and settings.totp_secret:
            await self._type_code(view.codes)
            last = view.codes[-1]
        self._sent.add(secret)
        await tab.settle()
        # A code's last digit may have sent the form already.
        if secret != "code" or not any(each.is_write for each in tab.exchanges):
            await self._submit(view, last)
        return await self._look(lambda now: until(now) or bool(self._said(now)))

    async def _submit(self, view: Survey, last: ElementHandle | None) -> None:
        tab = self._tab
        tab.exchanges.clear()
        await tab.begin_step("submit")
        if view.submit:
            await _press(view.submit)
            await tab.settle()
            if not tab.exchanges and (await survey(tab.page)).text == view.text:
                await tab.settle(long=True)
            if tab.exchanges or (await survey(tab.page)).text != view.text:
                return
        if last and await last.is_visible():
            await last.press("Enter", no_wait_after=True)

    async def _type_code(self, boxes: list[ElementHandle]) -> None:
        check = self._tab.session_check
        while (code := one_time_code(self._settings.totp_secret)) == check.last_code:
            await asyncio.sleep(0.5)  # a server accepts each code once
        check.last_code = code
        self._sent.add("code")
        if len(boxes) == 1:
            await _type(boxes[0], code)
            return
        for box, digit in zip(boxes, code, strict=False):
            await box.press(digit, no_wait_after=True)

    async def _asks_for_code(self, view: Survey) -> bool:
        if not view.codes or self._settings.totp_secret:
            return bool(view.codes)
        if len(view.codes) > 1 or says("second_factor", view.text):
            raise UserError(
                "The login asks for a one-time code. Give --totp-secret, or use `gillnet browse`."
            )
        return False

    async def _check_accepted(self, view: Survey) -> None:
        tab = self._tab
        unchanged = await tab.credentials() == self._credentials
        said = self._said(view)
        for exchange in (each for each in tab.exchanges if each.is_write):
            if exchange.outcome != "delivered" and exchange.navigation:
                self._reject(view, exchange.reason)
            if exchange.outcome == "held" and view.password and unchanged and not said:
                address = exchange.url.partition("?")[0]
                self._reject(view, f"the guard held {address}, because {exchange.reason}; see --allow")
            if exchange.status >= 400 and (exchange.navigation or view.password):
                self._reject(view, f"it answered with status {exchange.status}")
        reloaded = any(exchange.navigation for exchange in tab.exchanges)
        if view.password and (view.sure or view.username or unchanged) and (unchanged or reloaded or said):
            self._reject(view, "it showed the form again")
        if unchanged and len(view.text) < _SHORT_PAGE and any(says("rejects", line) for line in said):
            self._reject(view, "")

    async def _answer_questions(self, view: Survey) -> None:
        """An identity provider may ask "Stay signed in?", or for consent, before it sends us back."""
        for _ in range(_MOST_QUESTIONS):
            if self._tab.is_in_scope() or not view.onward:
                return
            await self._tab.begin_step("agree")
            await _press(view.onward)
            view = await self._look(lambda _: True)

    async def _look(self, wanted: Callable[[Survey], bool]) -> Survey:
        tab = self._tab
        await tab.settle()
        deadline = monotonic() + _PATIENCE_SECONDS
        while not wanted(view := await survey(tab.page)) and monotonic() < deadline:
            if any(exchange.status in (401, 403) and exchange.is_write for exchange in tab.exchanges):
                break
            await tab.settle(long=True)
            await asyncio.sleep(_LOOK_SECONDS)
        return view

    def _said(self, view: Survey) -> list[str]:
        return [*self._tab.alerts, *_complaints(self._text, view.text)]

    def _reject(self, view: Survey, otherwise: str) -> NoReturn:
        said = self._said(view)
        quote = said[0].replace(self._settings.password, "…")[:200] if said else ""
        reason = f'the site said "{quote}"' if said else otherwise
        advice = f" {_BY_HAND}" if says("captcha", view.text) or not said else ""
        raise UserError(f"The login failed, and was not tried again: {reason}.{advice}")


async def _type(field: ElementHandle, text: str) -> None:
    await field.focus()  # some fields are read-only until then
    if await field.input_value() != text and await field.is_editable():
        await field.fill(text)
        await field.dispatch_event("keyup")
        await field.dispatch_event("change")


async def _press(control: ElementHandle) -> None:
    """From script, so that a banner that covers the control does not matter."""
    await control.evaluate("control => void setTimeout(() => control.click())")
