"""One session for a whole fleet: workers take turns to sign in, and pass on the cookies that they get."""

import asyncio
from typing import Any

from explorer.auth.session import Session
from explorer.errors import UserError
from explorer.fleet.broker import TICK_SECONDS
from explorer.fleet.coordinator_client import CoordinatorClient
from explorer.fleet.dispatch import Dispatch
from explorer.fleet.messages import AskToSignIn, CookieChanges, SharedSession, SignedIn, SignInTurn
from explorer.http.cookie import Cookie
from explorer.http.cookies import Cookies, cookies_in, difference


class SessionKeeper:
    """The coordinator's side."""

    def __init__(self, cookies: Cookies, dispatch: Dispatch) -> None:
        self._cookies = cookies
        self._dispatch = dispatch
        self._generation = 1
        self._turn = ("", "")  # the job, and the worker that is signing in for it
        self._publish()

    def grant_turn(self, worker: str, ask: AskToSignIn) -> SignInTurn:
        if ask.generation < self._generation:
            return "outdated"
        job, holder = self._turn
        if job != self._dispatch.job or holder not in self._dispatch.rate_shares.active:
            self._turn = (self._dispatch.job, worker)
        return "yours" if self._turn[1] == worker else "wait"

    async def end_turn(self, worker: str, report: SignedIn) -> None:
        if report.error:  # if every worker tried a wrong password, the account might be locked
            raise UserError(report.error)
        if self._turn[1] == worker:
            self._turn = ("", "")
        if report.state is not None:
            await self._cookies.adopt(report.state)
            self._generation += 1
            self._publish()

    async def merge(self, changes: CookieChanges) -> None:
        if changes.generation == self._generation:
            await self._cookies.apply(changes.changed, changes.removed)
            self._publish()

    def _publish(self) -> None:
        version = self._dispatch.session.version + 1
        self._dispatch.share(SharedSession(version, self._generation, self._cookies.state))


class SessionCopy:
    """A worker's side. It outlives the worker's browser."""

    def __init__(self, coordinator: CoordinatorClient) -> None:
        self.coordinator = coordinator
        self.cookies = Cookies()
        self.generation = 0
        self.wanted_version = 0
        self._version = 0
        self._agreed: list[Cookie] = []  # the cookies that the coordinator is known to have

    @property
    def is_behind(self) -> bool:
        return self._version < self.wanted_version

    async def catch_up(self) -> bool:
        """Returns whether somebody has signed in meanwhile."""
        shared = await self.coordinator.session()
        renewed = shared.generation > self.generation
        if renewed:
            await self.cookies.adopt(shared.state)
        elif shared.generation == self.generation:
            await self.cookies.apply(*difference(self._agreed, cookies_in(shared.state)))
        else:  # our own sign-in is still on its way
            return False
        self._version, self.generation = shared.version, shared.generation
        self._agreed = cookies_in(shared.state)
        return renewed

    async def report_changes(self) -> None:
        await self.cookies.refresh()
        before, self._agreed = self._agreed, list(self.cookies)
        changed, removed = difference(before, self._agreed)
        if changed or removed:
            self.coordinator.send(CookieChanges(self.generation, changed, removed))

    def report_sign_in(self, landing: list[str]) -> None:
        self.generation += 1
        self._agreed = list(self.cookies)
        self.coordinator.send(SignedIn(self.cookies.state, landing))


class FleetSession(Session):
    """Signs in only if no other worker has."""

    def __init__(self, copy: SessionCopy, *parts: Any) -> None:
        super().__init__(*parts)
        self._copy = copy

    async def prepare(self) -> None:
        if self._copy.is_behind:
            await self._catch_up()
        await super().prepare()

    async def sign_in(self) -> list[str]:
        coordinator = self._copy.coordinator
        try:
            while (turn := (await coordinator.ask(AskToSignIn(self._copy.generation))).turn) != "yours":
                if turn == "outdated" and await self._catch_up():
                    return []
                await asyncio.sleep(TICK_SECONDS)
            landing = await super().sign_in()
        except BaseException as error:
            coordinator.send(SignedIn(error=str(error) if isinstance(error, UserError) else ""))
            raise
        self._copy.report_sign_in(landing)
        return landing

    async def _catch_up(self) -> bool:
        if renewed := await self._copy.catch_up():
            await self.take_over()
        return renewed
