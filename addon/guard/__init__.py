"""The guard: which of the explorer's requests may reach the target."""

from typing import NamedTuple

from addon.cause import Cause, Control
from addon.guard.answers import held_answer
from addon.policy import Policy
from dedup.request import Request

__all__ = ["Guard", "Verdict", "held_answer", "risk_of", "signs_out", "sounds_harmful"]


class Verdict(NamedTuple):
    deliver: bool
    risk: str
    reason: str


def signs_out(control: Control) -> bool:
    return any(word in control.label.lower().replace(" ", "") for word in ("logout", "signout"))


def sounds_harmful(control: Control) -> bool:
    return signs_out(control) or control.confirm is not None or "delete" in control.label.lower()


def risk_of(request: Request) -> str:
    if "logout" in request.url:
        return "sign-out"
    if request.method == "DELETE" or "delete" in request.url:
        return "delete"
    return "edit" if request.method in ("PUT", "PATCH") else ""


class Guard:
    def __init__(self, policy: Policy) -> None:
        self.update(policy)

    def update(self, policy: Policy) -> None:
        self._policy = policy

    def judge(self, request: Request, cause: Cause) -> Verdict:
        risk = risk_of(request)
        if self._policy.writes == "all" or cause.kind == "login":
            return Verdict(risk != "sign-out", risk, "writes are allowed")
        if risk or (cause.control and sounds_harmful(cause.control)):
            return Verdict(False, risk or "delete", "harmful words")
        if request.method in ("GET", "HEAD", "OPTIONS"):
            return Verdict(True, "", "a read")
        if self._policy.writes == "safe" and (cause.kind == "load" or cause.form == "blank"):
            return Verdict(True, "", "a blank form, or the page loading")
        return Verdict(False, "unexplained", "a write with no evidence that it is safe")
