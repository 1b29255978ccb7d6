"""The verdict on one request."""

from typing import NamedTuple

import msgspec

from addon.cause import Cause
from addon.events import ONLY_READS
from addon.guard.controls import meaning
from addon.guard.evidence import Evidence, examine
from addon.guard.fetches import is_asset, is_plain_get, is_shared_page, navigates
from addon.guard.harm import Harm, Strength
from addon.guard.login import Login, changes_something
from addon.guard.memory import Memory
from addon.guard.rules import Harmless, control_harm, language_harm, request_harm, weigh_get, weigh_write
from addon.patterns import Patterns
from addon.policy import Policy
from addon.scope import Scope
from dedup import Request

# A scanner must not repeat these, even when they were delivered.
_LASTING_RISKS = frozenset({"sign-in", "sign-out", "delete", "edit", "credentials", "payment"})


class Verdict(NamedTuple):
    deliver: bool
    risk: str
    reason: str


_READ = Verdict(True, "", ONLY_READS)

# The events of a "replay" cause, which has no control to speak for it.
DELIVERED_BEFORE = "delivered before"  # by this guard, on the evidence that it had then
ASKED_FOR = "asked for"  # a risky request, whose kind the user has named


def risk_of(request: Request) -> str:
    """The kind of risk in a request of the user's own, or an empty string."""
    if is_plain_get(request):
        return ""
    try:
        pieces = examine(request)
    except (ValueError, RecursionError):
        return ""
    for evidence in pieces:
        harm = evidence.harm
        if harm and harm.risk in _LASTING_RISKS and (harm.strength != Strength.PLACE or evidence.target):
            return harm.risk
        if evidence.writes and evidence.intent != "read":
            if "sign_in" in evidence.senses:
                return "sign-in"
            if "settings" in evidence.subject or (evidence.intent == "save" and evidence.record):
                return "edit"
    return ""


class Guard:
    def __init__(self, policy: Policy) -> None:
        self._memory = Memory()
        self.update(policy)

    def update(self, policy: Policy) -> None:
        self._allow, self._hold = Patterns(policy.allow), Patterns(policy.hold)
        self._writes = policy.writes
        self._marker = policy.marker.lower()
        self._login = Login(Scope(policy))

    def judge(self, request: Request, cause: Cause) -> Verdict:
        try:
            return self._judge(request, cause)
        except Exception as error:  # mitmproxy would swallow it, and send the request
            return Verdict(False, "unexplained", f"the guard failed: {type(error).__name__}")

    def _judge(self, request: Request, cause: Cause) -> Verdict:
        plain = is_plain_get(request)
        if plain and not (
            cause.control or cause.earlier or self._memory or self._hold or cause.kind == "login"
        ):
            if cause.kind == "load":
                self._memory.vouch(request.url)
            return _READ
        pieces = examine(request, self._marker, cause.form != "none") if not plain else None
        navigation = navigates(request, cause)
        if cause.kind == "login":
            if by_login := self._login_verdict(request, cause, pieces or [], navigation):
                return by_login
            cause = Cause("load", cause.id)
        if (cause.kind == "load" and not navigation) or (not navigation and is_asset(request)):
            cause = msgspec.structs.replace(cause, control=None, earlier=(), form="none")
        if pieces is None:
            pieces = [_plain_evidence(request, cause)]
        verdicts = [self._verdict(self._weigh(request, piece, cause, navigation)) for piece in pieces]
        verdict = min(verdicts, key=lambda verdict: (verdict.deliver, not verdict.risk))
        if cause.kind == "replay" and not verdict.deliver and all(v.risk != "sign-out" for v in verdicts):
            verdict = self._replay_verdict(verdict, cause)
        return self._overrule(verdict, request, cause, pieces) if self._hold or self._allow else verdict

    def _login_verdict(
        self, request: Request, cause: Cause, pieces: list[Evidence], navigation: bool
    ) -> Verdict | None:
        """None for what a page merely sends by itself while we sign in."""
        if self._login.needs(request, cause, pieces, navigation) or not pieces:
            signs_in = changes_something(pieces) or any(piece.fields.passwords for piece in pieces)
            return Verdict(True, "sign-in" if signs_in else "", "part of the login")
        if changes_something(pieces) and self._login.leaves_scope(request):
            held = Verdict(False, "unexplained", "it writes beyond the scope, and is no part of the login")
            return self._overrule(held, request, cause, pieces)
        return None

    def _weigh(self, request: Request, evidence: Evidence, cause: Cause, navigation: bool) -> Harm | Harmless:
        own, controlled = request_harm(evidence, cause), control_harm(evidence, cause, navigation)
        if own and not (controlled and controlled.risk == "sign-out"):
            return own
        call = " ".join((request.method, *evidence.names))
        if controlled:
            if not is_shared_page(request.url, cause, navigation):
                self._memory.hold(call, request.url, controlled)
            return controlled
        if not evidence.certain and (remembered := self._recall(call, request.url, cause, navigation)):
            return remembered
        if switch := language_harm(evidence, cause, request.url):
            return switch
        return weigh_write(evidence, cause) if evidence.writes else weigh_get(evidence, cause)

    def _recall(self, call: str, url: str, cause: Cause, navigation: bool) -> Harm | None:
        labelled = cause.control is not None and bool(cause.control.label.strip())
        fetched = cause.kind == "load" and not navigation and call == "GET"
        harm = None
        if self._memory and not fetched:
            if not labelled:
                harm = self._memory.recall(call, url, exact=False)
            elif call == "GET" and cause.control and not meaning(cause.control).intents:
                harm = self._memory.recall(call, url, exact=True)
        if harm is None and call == "GET" and (labelled or fetched):
            self._memory.vouch(url)
        return harm

    def _verdict(self, finding: Harm | Harmless) -> Verdict:
        if isinstance(finding, Harmless):
            if finding.level == "safe" and self._writes == "none":
                return Verdict(
                    False, finding.risk or "unexplained", f"{finding.reason}, but --writes is none"
                )
            return Verdict(True, finding.risk, finding.reason)
        if self._writes == "all" and finding.risk != "sign-out":
            return _delivered(finding.risk, f"{finding.reason}, but --writes is all")
        return Verdict(False, finding.risk, finding.reason)

    def _replay_verdict(self, held: Verdict, cause: Cause) -> Verdict:
        if cause.event == ASKED_FOR or (cause.event == DELIVERED_BEFORE and self._writes != "none"):
            return _delivered(held.risk, f"it was {cause.event}")
        return held

    def _overrule(self, verdict: Verdict, request: Request, cause: Cause, pieces: list[Evidence]) -> Verdict:
        texts = [request.url, f"{request.method} {request.url}"]
        texts += [name for evidence in pieces for name in evidence.names]
        texts += [cause.control.label] if cause.control else []
        if entry := self._hold.find(*texts):
            return Verdict(False, verdict.risk or "unexplained", f"it matches --hold {entry}")
        if not verdict.deliver and (entry := self._allow.find(*texts)):
            return _delivered(verdict.risk, f"it matches --allow {entry}")
        return verdict


def _plain_evidence(request: Request, cause: Cause) -> Evidence:
    """A plain GET is examined only when its cause could count against it."""
    control = cause.control
    if cause.earlier or (control and (control.context or meaning(control).harm or meaning(control).switch)):
        evidence = examine(request)[0]
        evidence.harm = None
        return evidence
    return Evidence(writes=False)


def _delivered(risk: str, reason: str) -> Verdict:
    return Verdict(True, risk if risk in _LASTING_RISKS else "", reason)
