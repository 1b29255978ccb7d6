"""One login, from opening its page to saving the session."""

import re
from urllib.parse import urlsplit

from playwright.async_api import Error as PlaywrightError

from addon.protocol.events import LateHints
from addon.scope import Scope, is_authorization
from dedup import Request
from explorer.auth.given import login_url
from explorer.auth.login_form import FormLogin, NoForm
from explorer.auth.login_script import run_script
from explorer.auth.login_tab import LoginTab
from explorer.browser.pool import BrowserPool
from explorer.browser.tab import AgentFailed, TabBroken
from explorer.errors import UserError
from explorer.http.client import Client
from explorer.http.login_words import says
from explorer.http.session_check import page_pattern, place_of
from explorer.settings import Settings

_STEP_MILLISECONDS = 15_000
_PROVIDERS_ANSWER = re.compile(r"^(?=.*[?#&]state=).*[?#&](code|id_token|access_token)=")


async def log_in(settings: Settings, start: str, browser: BrowserPool, client: Client, scope: Scope) -> str:
    """Returns the page that the login leads to. `start` is the crawl's first URL."""
    proxy, cookies = client.proxy, client.cookies
    url, check = login_url(settings, start), cookies.session_check
    opened = await browser.open_tab(proxy, passive=True)
    opened.page.set_default_timeout(_STEP_MILLISECONDS)
    try:
        with proxy.events.watch() as traffic:
            tab = LoginTab(opened, traffic, scope, check)
            await cookies.seed_tabs({})
            await _go_through(tab, url, settings, returning=bool(check.logins))
            await cookies.read_from(tab.page)
            await cookies.seed_tabs(cookies.tab_storage)
    except (PlaywrightError, TabBroken, AgentFailed) as error:
        if check.logins:
            raise  # the credentials are good, so the task that needs them may try again
        raise UserError(f"The login broke off: {str(error).splitlines()[0]}") from None
    finally:
        await opened.close()
    proxy.events.receive(LateHints(tab.page.url, tuple(tab.links)))
    _learn(tab, url, named=bool(settings.login_url) and url != start, scope=scope)
    # A callback's address is good only once.
    return start if _PROVIDERS_ANSWER.search(tab.page.url) else tab.page.url


async def _go_through(tab: LoginTab, url: str, settings: Settings, returning: bool) -> None:
    await tab.open_shadows()
    await tab.load(url)
    # A single-page app that finds an old token does not show its form.
    if returning and await tab.page.evaluate("localStorage.length"):
        await tab.page.evaluate("localStorage.clear()")
        await tab.load(url)
    if settings.login_script:
        tab.note_form()
        await tab.begin_step("run the login script")
        await run_script(settings.login_script, tab.page)
        await tab.settle()
        return
    try:
        await FormLogin(tab, settings).run()
    except NoForm:
        # A cookie that is still good, such as an identity provider's, takes us past the form.
        if not (returning or settings.cookie or settings.storage_state) or not tab.is_in_scope():
            raise


def _learn(tab: LoginTab, url: str, named: bool, scope: Scope) -> None:
    """`named`: the user calls `url` the login page, and starts the crawl elsewhere."""
    check, landing = tab.session_check, tab.page.url
    check.logins += 1
    check.tokens = tab.tokens
    check.note_successes([each for each in tab.exchanges if scope.contains(each.url)])
    if check.pages:
        return
    check.structures = tab.structures
    check.pages = [page for page in dict.fromkeys(tab.forms) if place_of(page) != place_of(landing)]
    for page in dict.fromkeys((url, *check.pages)):
        parts = urlsplit(page)
        own_page = named and page == url and not (tab.opened_form or parts.query or parts.fragment)
        if is_authorization(Request("GET", page), scope):
            continue  # every load may have to pass it
        if (own_page and parts.path != "/") or says("login_address", f"{parts.path}?{parts.query}"):
            check.avoid(page_pattern(page), unless=landing)
