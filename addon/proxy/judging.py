"""Puts the explorer's requests to the guard, and tells the guard what their answers show."""

import logging
import time

from addon.guard import Guard
from addon.guard.memory import ANSWERED_AS_WRITE, answered_as_write
from addon.guard.owned.witness import Witness
from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from addon.protocol.policy import Policy
from addon.protocol.records import Record
from addon.proxy.explorer_flow import ExplorerFlow
from addon.proxy.tab_actions import TabActions
from addon.storage.recorder import Forwarder, Recorder
from dedup import Request

log = logging.getLogger(__name__)

# A callback is held for these risks alone, whatever --writes says.
_NEVER_SIGN_ON = ("sign-out", "delete", "payment")


class Judging:
    def __init__(self, recorder: Recorder | Forwarder, actions: TabActions) -> None:
        self._recorder, self._actions = recorder, actions
        self._guard = Guard(Policy(), recorder.memory, explores=True)
        self._redirects: dict[int, str] = {}  # where each tab's last redirect led
        self.arm(Policy())

    def arm(self, policy: Policy) -> None:
        self._guard.update(policy)
        self._marker = policy.marker
        self._witness = Witness(self._recorder.memory.ledger, policy.marker)

    def note_redirect(self, traffic_id: int, location: str) -> None:
        self._redirects[traffic_id] = location.partition("#")[0]

    def dry_run(self, request: Request, cause: Cause) -> bool:
        if not (verdict := self._guard.judge(request, cause)).deliver:
            record = Record.of(request, cause, time=time.time(), outcome="held")
            _, record.risk, record.rule, record.reason = verdict
            self._recorder.add(record)
        return verdict.deliver

    def judge(self, state: ExplorerFlow) -> bool:
        """Returns whether the guard lets it through."""
        request, cause = state.request, state.cause
        if cause.kind == "unknown":
            current, earlier = self._actions.current, self._actions.earlier
            causes = ([tag.cause for tag in tags] for tags in (current, earlier))
            verdict, cause = self._guard.judge_among(request, *causes)
            owners = (tag.traffic_id for tag in (*current, *earlier) if tag.cause is cause)
            state.cause, state.traffic_id = cause, next(owners, 0)
        else:
            if (
                request.method == "GET"
                and cause.kind != "login"
                and self._redirects.get(state.traffic_id) == request.url
            ):
                # The server chose this address, so the control and its form say nothing about it.
                cause = Cause("link", page=cause.page)
            verdict = self._guard.judge(request, cause)
        state.evidence = cause.evidence()
        deliver, state.risk, state.rule, state.reason = verdict
        return _judge_sign_on(state, deliver) if state.sign_on else deliver

    def review(self, record: Record) -> None:
        """Lets the answer correct the verdict, and prove a record ours."""
        try:
            self._witness.observe(record)
        except Exception:  # the record must still be stored. What stays unproven is held
            log.debug("Cannot read the answer to %s", record.url, exc_info=True)
        while self._witness.news:
            self._recorder.add(self._witness.news.pop(0))
        if record.outcome == "delivered" and not record.risk and answered_as_write(record, self._marker):
            record.rule = ANSWERED_AS_WRITE
            record.reason = f"the server answered {record.status}, as to a write"

    def with_own_hints(self, hints: tuple[Hint, ...]) -> tuple[Hint, ...]:
        """Notes a response's hints as seen, and puts before them those that lead to records of ours."""
        now = time.time()
        for hint in hints:
            if not hint.guessed:
                self._recorder.memory.ledger.note_url(hint.url, now)
        own, self._witness.hints = self._witness.hints, []
        return (*own, *hints)


def _judge_sign_on(state: ExplorerFlow, deliver: bool) -> bool:
    """It goes on from the login, and passes as that did."""
    if state.rule == "--hold" or (state.sign_on == "callback" and state.risk in _NEVER_SIGN_ON):
        return deliver
    if state.sign_on == "provider":
        state.logged &= state.cause.kind == "login" and state.navigation and state.request.method == "POST"
    if state.request.body or "?" in state.request.url or not deliver:
        state.risk, state.rule, state.reason = "sign-in", "login", "it is part of the login"
    return True
