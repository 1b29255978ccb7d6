"""The tab in which we sign in, and what it learns on the way."""

from importlib.resources import files

from msgspec.structs import replace
from playwright.async_api import Request

from addon.protocol.cause import Cause
from addon.protocol.events import Exchange
from addon.protocol.page_model import Hint
from addon.scope import Scope, address_of
from dedup.urls import origin
from dedup.vocabulary import auth_headers
from explorer.browser.tab import Change, Tab
from explorer.errors import UserError
from explorer.http.event_router import TaskTraffic
from explorer.http.session_check import SessionCheck


class LoginTab:
    def __init__(self, tab: Tab, traffic: TaskTraffic, scope: Scope, session_check: SessionCheck) -> None:
        self.page = tab.page
        self.session_check = session_check
        self.exchanges: list[Exchange] = []  # since the last step began
        self.alerts: list[str] = []
        self.links: list[Hint] = []
        self.forms: list[str] = []  # the pages that showed one
        self.structures: list[int] = []  # of those pages
        self.tokens: dict[str, dict[str, str]] = {}
        self.opened_form = False
        self._tab = tab
        self._scope = scope
        self._cause = Cause(kind="login")
        tab.assign(traffic)
        traffic.on_exchange = self.exchanges.append
        self.page.on("request", self._on_request)

    @property
    def address(self) -> str:
        """For messages: a query may hold a secret."""
        return self.page.url.partition("?")[0]

    def is_in_scope(self) -> bool:
        return self._scope.contains(self.page.url)

    async def open_shadows(self) -> None:
        """Playwright cannot reach a field in a closed shadow root."""
        await self.page.add_init_script(files(__package__).joinpath("shadows.js").read_text("utf-8"))

    async def load(self, url: str) -> None:
        error = await self._tab.load(url, self._cause)
        failure = next((each for each in self.exchanges if each.outcome != "delivered"), None)
        if error or (failure and failure.navigation):
            raise UserError(f"Cannot load the login page {url}: {failure.reason if failure else error}.")
        await self.settle()

    async def settle(self, *, long: bool = False) -> None:
        change = Change()
        await self._tab.observe(change, "all" if long else "short")
        self.alerts += change.alerts
        providers = {address_of(each.url) for each in self.exchanges if each.sign_on == "provider"}
        if address_of(self.page.url) not in providers:
            self.links += [link for link in change.links if address_of(link.url) not in providers]

    async def begin_step(self, words: str) -> None:
        """The guard lets the next write pass as the login's. Later ones must show that they belong to it."""
        self._cause = replace(self._cause, steps=(*self._cause.steps, words))
        await self._tab.announce(self._cause)

    def note_form(self) -> None:
        """All that came before this step was seen without a session."""
        self.forms.append(self.page.url)
        structures = [each.structure for each in self.exchanges if each.navigation and each.structure]
        self.structures += structures[-1:]
        self.exchanges.clear()
        self.alerts.clear()
        self.tokens.clear()

    async def credentials(self) -> object:
        """Changes when the site gives the browser a cookie or a token."""
        cookies = {(each["name"], each["value"]) for each in await self.page.context.cookies()}
        return cookies, await self.page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    def _on_request(self, request: Request) -> None:
        if self._scope.contains(request.url) and (tokens := auth_headers(request.headers.items())):
            self.tokens.setdefault(origin(request.url), {}).update(tokens)
