"""A pending action as the yield model sees it."""

import re
from functools import lru_cache
from itertools import chain

from addon.protocol.creation import OWN
from dedup import url_shape
from explorer.tasks.agent_reports import ControlGroup
from explorer.tasks.control_budget import key_of
from explorer.tasks.pending_action import PendingAction, Precedence, is_doubtful, precedence_of
from explorer.tasks.url_traits import url_traits
from explorer.tasks.yields import Trial

# About what the first try of a control gives, as measured on real applications.
_PRIORS = {
    Precedence.SUBMITS: 0.15,
    Precedence.OBVIOUS: 0.17,
    Precedence.PLAIN: 0.03,
    Precedence.HARMFUL: 0.2,
    Precedence.TYPES: 0.04,
    Precedence.AGAIN: 0.06,
    Precedence.SITE_NAV: 0.18,
    Precedence.CLOSES: 0.01,
    Precedence.LOW_SIGNAL: 0.01,
    Precedence.HIDDEN: 0.02,
    Precedence.ENDS_THE_PAGE: 0.01,
}
_BY_ROLE = {"tab": 2, "pager": 0.3, "sorter": 0.3}
# The widgets of a form mostly just set its values, and what is expanded can only collapse.
_BY_STANDING = {"link": 1.5, "in form": 0.45, "expanded": 0.4}
_UNLABELLED = 0.5
_USUAL_GESTURES = ("click", "submit", "select", "type", "enter", "drop")
_WRITING = (Precedence.SUBMITS, Precedence.OBVIOUS, Precedence.HARMFUL, Precedence.AGAIN)
# Ends a page that keeps making new controls.
_MOST_ACTIONS_ON_A_URL = 1500
# Ripples and tooltips put the same handler on every control.
_FAMILY_PATIENCE = 5
_GESTURE_PATIENCE = 2
_RECORD_PATIENCE = 3
# How many fruitless tries halve what is expected: of one control, of those built like it, and of one view.
_CONTROL_HALF, _FAMILY_HALF, _VIEW_HALF = 1, 4, 20
_RECORD = re.compile(r"(?<=\w)/(\d+|[\da-f-]{16,})(?=[/?]|$)")
_DATA_PARAMETER = re.compile(r"[?&][^=&]*=\{value\}")
_NUMBER = re.compile(r"\d+")


def trial_of(action: PendingAction) -> Trial:
    group, precedence = action.group, precedence_of(action.group)
    subject = "" if group.site_nav or group.hidden or group.low_signal else action.subject
    limits = _limits(action, subject) | {key_of(action.url): _MOST_ACTIONS_ON_A_URL}
    used = key_of(group.key, "used")
    if group.hidden:  # forcing it is pointless once it has been used in the open
        limits[used] = 1
    control, family = _counter_of(group.key, group.hidden), f"family {group.family_key} {group.hidden}"
    neighbours = [(control, _CONTROL_HALF)]
    if not group.submits:  # a new form is worth its try wherever it is
        neighbours += [(family, _FAMILY_HALF), (f"view {url_traits(action.url).route}", _VIEW_HALF)]
        neighbours += [(f"behind {action.opener}", _FAMILY_HALF)] if action.opener else []
    # What was held elsewhere may be sent for a record of ours.
    is_own = subject.startswith(OWN) and precedence in _WRITING and group.gesture != "select"
    telling = (key_of(group.key, subject),) if is_own else _telling_traits(group, family)
    # The rows of a table are samples, but each of a few options or tabs may be another function.
    member = action.index if group.patience > _RECORD_PATIENCE or action.index >= group.count else 0
    role, depth = group.words.role, len(action.state.steps)
    prior = _PRIORS[precedence] * _BY_ROLE.get(role, 1) / max(1, depth - 1)
    standing = (
        "" if precedence in (Precedence.SUBMITS, Precedence.HARMFUL, Precedence.AGAIN) else group.standing
    )
    prior *= _BY_STANDING.get(standing, 1) * (1 if group.words.label or group.submits else _UNLABELLED)
    return Trial(
        slot=key_of(action.url, group.key, action.index, group.hidden or action.opener),
        limits=tuple(limits.items()),
        tallies=(key_of(action.url),) if group.hidden else (key_of(action.url), used),
        kind=f"{precedence.name} {group.gesture} {role}{standing}{' own' * is_own}",
        prior=prior if group.gesture in _USUAL_GESTURES else min(prior, _PRIORS[Precedence.PLAIN]),
        traits=(
            telling,
            (family, control, control + _record_of(action)),
            (key_of(control, subject, member, action.opener),),
        ),
        neighbours=tuple(neighbours),
        control=control,
        way=tuple(_counter_of(step.key, False) for step in action.state.steps),
        covers=() if action.subject.startswith(OWN) else _view_traits(action.url),
    )


def _telling_traits(group: ControlGroup, family: str) -> tuple[str, ...]:
    """A control is told by what it says. But a row's says its record's name, and every form's says "Save"."""
    if group.record:
        return (family,)
    says = group.outline or _NUMBER.sub("", group.words.label or group.words.marks)
    words = key_of(group.gesture, says, group.hidden)
    return (words, family) if group.submits or group.again else (words,)


@lru_cache(maxsize=256)
def _view_traits(url: str) -> tuple[str, ...]:
    return tuple(chain(*url_traits(url).groups("tab")))


def _counter_of(key: str, hidden: bool) -> str:
    return f"control {key} {hidden}"


def _record_of(action: PendingAction) -> str:
    """A record's own menu leads to other pages for each record."""
    is_menu = action.group.site_nav and not is_doubtful(action.group)
    return record[0] if is_menu and (record := _RECORD.search(action.url)) else ""


def _limits(action: PendingAction, subject: str) -> dict[str, int]:
    group, shape = action.group, url_shape(action.url)
    alone = action.count == 1 and action.index == 0
    control = (group.key, group.hidden, subject)
    if action.index >= group.count and action.choices:  # each may select another function
        return {key_of(*control, action.index): 1}
    limits = {key_of(*control): 1 if alone and (group.site_nav or group.hidden) else group.patience}
    if alone and (record := _record_of(action)):
        limits = {key_of(*control, record): 1, key_of(*control, "of records"): _RECORD_PATIENCE}
    else:
        limits[key_of(*control, _DATA_PARAMETER.sub("", shape))] = 1 if alone else group.patience
    if (group.low_signal and not (group.gesture == "select" and action.index)) or group.hidden:
        patience = _FAMILY_PATIENCE if group.gesture == "click" else _GESTURE_PATIENCE
        limits[key_of(group.family_key, group.hidden)] = patience
    elif group.record:
        limits[key_of(group.family_key, shape.partition("?")[0])] = _RECORD_PATIENCE
    return limits
