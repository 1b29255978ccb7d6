"""A pending action as the yield model sees it."""

import re

from addon.protocol.creation import OWN
from dedup import url_shape
from explorer.tasks.control_budget import key_of
from explorer.tasks.pending_action import PendingAction, Precedence, is_doubtful, precedence_of
from explorer.tasks.url_traits import url_traits
from explorer.tasks.yields import Trial

# What the first try of a control gave on the applications of the open benchmark.
_PRIORS = {
    Precedence.SUBMITS: 0.15,
    Precedence.OBVIOUS: 0.17,
    Precedence.PLAIN: 0.03,
    Precedence.HARMFUL: 0.2,
    Precedence.TYPES: 0.04,
    Precedence.AGAIN: 0.15,
    Precedence.SITE_NAV: 0.18,
    Precedence.CLOSES: 0.01,
    Precedence.LOW_SIGNAL: 0.01,
    Precedence.HIDDEN: 0.02,
    Precedence.ENDS_THE_PAGE: 0.01,
}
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
    form = "hidden" if group.hidden else "shown"
    family = f"family {group.family_key} {form}"
    words = key_of(group.gesture, _NUMBER.sub("", group.words.label or group.words.marks), form)
    neighbours = [(_counter_of(group.key, form), _CONTROL_HALF)]
    # What was held elsewhere may be sent for a record of ours.
    is_own = subject.startswith(OWN) and precedence in _WRITING
    telling = (key_of(group.key, subject),) if is_own else (family, words)
    if not group.submits:  # a new form is worth its try wherever it is
        neighbours += [(family, _FAMILY_HALF), (f"view {url_traits(action.url).route}", _VIEW_HALF)]
    # The rows of a table are samples, but each of a few options or tabs may be another function.
    member = action.index if group.patience > _RECORD_PATIENCE or action.index >= group.count else 0
    return Trial(
        key_of(action.url, group.key, action.index, group.hidden or action.opener),
        tuple(limits.items()),
        (key_of(action.url),) if group.hidden else (key_of(action.url), used),
        f"{precedence.name} {group.gesture}{' own' * is_own}",
        _PRIORS[precedence],
        (
            telling,
            (neighbours[0][0],),
            (key_of(group.key, form, subject, member, action.opener),),
        ),
        tuple(neighbours),
        tuple(_counter_of(step.key, "shown") for step in action.state.steps),
    )


def _counter_of(key: str, form: str) -> str:
    return f"control {key} {form}"


def _limits(action: PendingAction, subject: str) -> dict[str, int]:
    group, shape = action.group, url_shape(action.url)
    alone = action.count == 1 and action.index == 0
    control = (group.key, group.hidden, subject)
    if action.index >= group.count and action.choices:  # each may select another function
        return {key_of(*control, action.index): 1}
    limits = {key_of(*control): 1 if alone and (group.site_nav or group.hidden) else group.patience}
    if group.site_nav and alone and not is_doubtful(group) and (record := _RECORD.search(action.url)):
        # A record's own menu leads to other pages for each record.
        limits = {key_of(*control, record[0]): 1, key_of(*control, "of records"): _RECORD_PATIENCE}
    else:
        limits[key_of(*control, _DATA_PARAMETER.sub("", shape))] = 1 if alone else group.patience
    if (group.low_signal and not (group.gesture == "select" and action.index)) or group.hidden:
        patience = _FAMILY_PATIENCE if group.gesture == "click" else _GESTURE_PATIENCE
        limits[key_of(group.family_key, group.hidden)] = patience
    elif group.record:
        limits[key_of(group.family_key, shape.partition("?")[0])] = _RECORD_PATIENCE
    return limits
