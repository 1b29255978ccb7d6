"""The verdict on one request."""

import re
from typing import NamedTuple

import msgspec

from addon.cause import Cause
from addon.guard.controls import meaning
from addon.guard.evidence import OVERRIDE_HEADERS, Evidence, examine, path_of
from addon.guard.harm import Harm, Strength
from addon.guard.login import Login, changes_something
from addon.guard.memory import Memory
from addon.guard.paths import is_plain
from addon.guard.rules import Harmless, control_harm, request_harm, weigh_get, weigh_write
from addon.patterns import Patterns
from addon.policy import Policy
from addon.scope import Scope
from dedup import Request

# A scanner must not repeat these, even when they were delivered.
_LASTING_RISKS = frozenset({"sign-in", "sign-out", "delete", "edit", "credentials", "payment"})
_ASSET = re.compile(
    r"\.(m?js|css|map|wasm|woff2?|[ot]tf|eot|png|jpe?g|gif|svg|ico|webp|avif|mp[34]|webm)$", re.I
)
_ASSET_DESTINATIONS = frozenset({"script", "style", "font", "image", "worker", "manifest", "audio", "video"})
# Deletes a file, and so only looks like one: /delete/a.png, /a.png?do=delete, /items/7/delete.js
_DELETES_FILE = re.compile(r"[/?&=](delete|remove|destroy|del)([/=&]|$)|/\d+/(delete|remove|destroy)\.", re.I)


class Verdict(NamedTuple):
    deliver: bool
    risk: str
    reason: str


_READ = Verdict(True, "", "a read")

# The events of a "replay" cause, which has no control to speak for it.
DELIVERED_BEFORE = "delivered before"  # by this guard, on the evidence that it had then
ASKED_FOR = "asked for"  # a risky request, whose kind the user has named


def risk_of(request: Request) -> str:
    """The kind of risk in a request of the user's own, or an empty string."""
    if _is_plain_get(request):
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


def _is_static_file(request: Request) -> bool:
    return (
        request.method == "GET"
        and bool(_ASSET.search(path_of(request.url)))
        and not _DELETES_FILE.search(request.url)
    )


def _is_plain_get(request: Request) -> bool:
    """Most requests: nothing in them needs a closer look."""
    if request.method != "GET" or request.body:
        return False
    if any(name.lower() in OVERRIDE_HEADERS for name, _ in request.headers if name[0] in "xX"):
        return False
    return ("?" not in request.url and is_plain(path_of(request.url))) or _is_static_file(request)


def _is_asset(request: Request) -> bool:
    return request.method == "GET" and (
        request.header("sec-fetch-dest") in _ASSET_DESTINATIONS
        or request.header("accept").startswith(("text/css", "image/"))
        or bool(request.header("upgrade"))
        or _is_static_file(request)
    )


def _navigates(request: Request, cause: Cause) -> bool:
    if destination := request.header("sec-fetch-dest"):
        return destination == "document"
    return (
        cause.kind in ("link", "hint", "probe")
        or request.header("accept").startswith("text/html,application/xhtml")
        or (cause.kind == "load" and request.url == cause.page.partition("#")[0])
    )


def _is_shared_page(url: str, cause: Cause, navigation: bool) -> bool:
    """The home page, the control's own page or the shell of a #/route: no one control speaks for it."""
    page, _, fragment = cause.page.partition("#")
    if url == page:
        return cause.kind != "load" or bool(fragment)
    return navigation and path_of(url) in ("", "/") and "?" not in url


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
        plain = _is_plain_get(request)
        if plain and not (
            cause.control or cause.earlier or self._memory or self._hold or cause.kind == "login"
        ):
            if cause.kind == "load":
                self._memory.vouch(request.url)
            return _READ
        pieces = examine(request, self._marker, cause.form != "none") if not plain else None
        navigation = _navigates(request, cause)
        if cause.kind == "login":
            if by_login := self._login_verdict(request, cause, pieces or [], navigation):
                return by_login
            cause = Cause("load", cause.id)
        if (cause.kind == "load" and not navigation) or (not navigation and _is_asset(request)):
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
            if not _is_shared_page(request.url, cause, navigation):
                self._memory.hold(call, request.url, controlled)
            return controlled
        if not evidence.certain and (remembered := self._recall(call, request.url, cause, navigation)):
            return remembered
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
    if control or cause.earlier:
        said = control and meaning(control)
        if not said or said.harm or said.switch or cause.earlier or (control and control.context):
            evidence = examine(request)[0]
            evidence.harm = None
            return evidence
    return Evidence(writes=False)


def _delivered(risk: str, reason: str) -> Verdict:
    return Verdict(True, risk if risk in _LASTING_RISKS else "", reason)
