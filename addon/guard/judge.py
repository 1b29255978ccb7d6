"""The verdict on one request: the table of rules, under the user's level and overrides."""

from collections.abc import Sequence
from typing import NamedTuple

from addon.guard.calls import MAX_PARAMETERS, Call, TooLarge, calls_in, calls_of
from addon.guard.facts import Facts
from addon.guard.harm import Harm, in_control_alone
from addon.guard.login import Login
from addon.guard.memory import BUT_OURS, Memory
from addon.guard.named_records import with_id_for_name
from addon.guard.owned.claims import Claim, claim_of, reason_to_keep
from addon.guard.rules import HOLDING, SENDING
from addon.protocol.cause import Cause
from addon.protocol.creation import OWN_FIRST, OWN_RECORD
from addon.protocol.policy import Policy
from addon.protocol.risks import rank
from addon.scope.patterns import Patterns
from addon.scope.rules import Scope
from dedup import Request
from dedup.urls import split_url

ROUTE_PREFIX = "route:"


class Verdict(NamedTuple):
    deliver: bool
    risk: str  # one of RISKS, or nothing if a scanner may repeat the request
    rule: str
    reason: str


def route_of(call: Call) -> str:
    """The pattern for --allow or --hold that matches this call's function, and no other."""
    return ROUTE_PREFIX + call.function.replace(split_url(call.url)[0], "", 1)


def _harms(facts: Facts) -> list[tuple[str, Harm]]:
    """All that speaks against a call, each with its rule's name. The one that names the risk comes first."""
    found = [(name, harm) for name, find in HOLDING.items() for harm in find(facts)]
    deletes = facts.call.method == "DELETE"
    return sorted(found, key=lambda pair: (deletes and pair[1].risk != "delete", rank(pair[1].risk)))


def _loads_view(facts: Facts) -> bool:
    """What a view asks for once the router has gone there is what it asks for when it is loaded.

    But a button may also leave its page first and act afterwards, so then the request must be a read.
    """
    cause = facts.cause
    if not cause.routed or facts.navigation or facts.marked or cause.form != "none":
        return False
    controls = (facts.control, *cause.earlier)
    if any(each.confirm is not None or each.toggle or in_control_alone(each) for each in controls):
        return False
    follows_link = cause.event == "click" and facts.control.element == "link"
    return cause.event == "back" or follows_link or (cause.event == "click" and facts.reads)


def risk_of(request: Request) -> tuple[str, str, str]:
    """The risk in a request of the user's own, with the rule and the reason; or three empty strings."""
    facts = [Facts(request, call, Cause("link"), Memory(), "") for call in calls_of(request)]
    found = [(harm.risk, rule, harm.reason) for each in facts for rule, harm in _harms(each)[:1]]
    return min(found, key=lambda each: rank(each[0]), default=("", "", ""))


class Guard:
    def __init__(self, policy: Policy, memory: Memory, explores: bool = False) -> None:
        """One that `explores` may hold a form for which it knows a better place. A replay has no choice."""
        self._memory, self._explores = memory, explores
        self.update(policy)

    def update(self, policy: Policy) -> None:
        self._allow, self._hold = _Override(policy.allow), _Override(policy.hold)
        self._policy = policy
        self._marker = policy.marker.lower()
        self._login = Login(Scope(policy))

    def judge(self, request: Request, cause: Cause) -> Verdict:
        try:
            return self._judge(request, cause)
        except TooLarge:
            return _unexplained("fault", f"it has over {MAX_PARAMETERS} parameters")
        except Exception as error:  # mitmproxy would swallow it, and send the request
            return _unexplained("fault", f"the guard failed: {type(error).__name__}")

    def judge_among(
        self, request: Request, current: Sequence[Cause], earlier: Sequence[Cause]
    ) -> tuple[Verdict, Cause]:
        """For a request with no cause. Each current action must send it, and no earlier one find harm."""
        verdicts = [(self.judge(request, cause), cause) for cause in current or [Cause()]]
        for cause in earlier:
            verdict = self.judge(request, cause)
            if verdict.risk not in ("", "unexplained") or verdict.rule == "confirmation":
                verdicts.append((verdict, cause))
        return min(verdicts, key=lambda pair: (*_strictness(pair[0]), pair[1].kind == "load"))

    def _judge(self, request: Request, cause: Cause) -> Verdict:
        calls = calls_in(request)
        verdicts = [self._verdict(request, call, cause) for call in calls]
        if by_id := with_id_for_name(request, cause, self._marker):
            doubts = (self._verdict(by_id, call, cause) for call in calls_in(by_id))
            verdicts += (each for each in doubts if not each.deliver)
        verdict = min(verdicts or [Verdict(True, "", "protocol", "it keeps a socket open")], key=_strictness)
        if entry := self._hold.find(request, calls, cause):
            return Verdict(False, verdict.risk or "unexplained", "--hold", f"it matches --hold {entry}")
        if not verdict.deliver and (entry := self._allow.find(request, calls, cause)):
            return _released(verdict, f"it matches --allow {entry}")
        return verdict

    def _verdict(self, request: Request, call: Call, cause: Cause) -> Verdict:
        if cause.kind == "login":
            facts = Facts(request, call, Cause("login"), Memory(), self._marker)
            if self._login.needs(facts, cause, {harm.risk for _, harm in _harms(facts)}):
                signs_in = call.parameters.has("password") or not facts.reads
                return Verdict(True, "sign-in" if signs_in else "", "login", "it is part of the login")
            if not facts.reads and self._login.leaves_scope(request):
                return _unexplained("login", "it writes beyond the scope during the login")
            cause = Cause("load")
        facts = Facts(request, call, cause, self._memory, self._marker)
        if _loads_view(facts):
            facts = Facts(request, call, Cause("load", cause.page), self._memory, self._marker)
        harms = _harms(facts)
        verdict = self._by_rules(facts, harms)
        is_create = self._explores and verdict.deliver and verdict.rule == "blank-form"
        if is_create and self._memory.ledger.has_own_form(cause.page, request.url, self._marker):
            verdict = _unexplained(OWN_FIRST, "it adds to somebody's record, and ours has the same page")
        if verdict.deliver or any(harm.risk == "sign-out" for _, harm in harms):
            return verdict
        if self._policy.writes == "all":
            return _released(verdict, "--writes is all")
        if verdict.risk in self._policy.risks:
            return _released(verdict, "--risky names its kind")
        if self._policy.writes == "safe" and cause.kind != "hint" and self._memory.ledger.creations:
            claim = claim_of(facts, [harm for _, harm in harms], self._memory.ledger, self._marker)
            return self._on_own_record(verdict, facts, claim) if claim else verdict
        return verdict

    def _on_own_record(self, held: Verdict, facts: Facts, claim: Claim) -> Verdict:
        """It keeps a risk, since a scanner would send it with other ids."""
        if reason := reason_to_keep(claim, self._memory.ledger, self._policy.cleans_up):
            risk = "delete" if claim.deletes else held.risk
            return held._replace(risk=risk, reason=f"{held.reason}{BUT_OURS}: {reason}")
        adds = facts.is_new_form and facts.marked and facts.adds
        is_harmless = held.risk == "unexplained" and (adds or held.rule == "script-get")
        risk = "delete" if claim.deletes else "" if is_harmless else "edit"
        return Verdict(True, risk, OWN_RECORD, held.reason + BUT_OURS)

    def _by_rules(self, facts: Facts, harms: list[tuple[str, Harm]]) -> Verdict:
        for name, harm in harms[:1]:
            return Verdict(False, harm.risk, name, harm.reason)
        for rule in SENDING:
            if rule.applies(facts):
                if rule.level == "none" or self._policy.writes != "none":
                    return Verdict(True, "", rule.name, rule.reason)
                return _unexplained(rule.name, f"{rule.reason}, but --writes is none")
        if facts.cause.kind == "hint":
            return _unexplained("made-up", "Gillnet put it together from code or a description")
        return _unexplained("unexplained", "it may write, and nothing shows that it is harmless")


class _Override:
    """The patterns of --allow or --hold."""

    def __init__(self, entries: Sequence[str]) -> None:
        self._routes = {entry for entry in entries if entry.startswith(ROUTE_PREFIX)}
        self._patterns = Patterns(entry for entry in entries if entry not in self._routes)

    def find(self, request: Request, calls: Sequence[Call], cause: Cause) -> str:
        if self._routes and (matching := self._routes.intersection(map(route_of, calls))):
            return min(matching)
        names = (name for call in calls for name in call.names)
        label = [cause.control.name] if cause.control else []
        return self._patterns.find(request.url, f"{request.method} {request.url}", *names, *label)


def _unexplained(rule: str, reason: str) -> Verdict:
    return Verdict(False, "unexplained", rule, reason)


def _strictness(verdict: Verdict) -> tuple[bool, int]:
    return verdict.deliver, rank(verdict.risk)


def _released(held: Verdict, why: str) -> Verdict:
    """It keeps its risk, since a scanner must not repeat it."""
    risk = "" if held.risk == "unexplained" else held.risk
    return Verdict(True, risk, held.rule, f"{held.reason}, but {why}")
