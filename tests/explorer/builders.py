"""Tasks, controls and pending actions for tests that need no browser."""

from msgspec.structs import replace

from addon.protocol.cause import Cause, Control
from addon.protocol.page_model import Hint
from explorer.tasks.agent_reports import ControlGroup
from explorer.tasks.pending_action import PendingAction, State, Step
from explorer.tasks.task import Task

SITE = "http://shop.test"
PAGE = f"{SITE}/orders"
_FLAGS = ("hidden", "low_signal", "site_nav", "plain", "record", "again", "submits")


def group(label, **fields):
    flags = dict.fromkeys(_FLAGS, False)
    return replace(ControlGroup(label, "family", "click", 1, 2, words=Control(label), **flags), **fields)


def after(*labels):
    """The state that clicks on these controls lead to."""
    return State(PAGE, tuple(Step(label, 0, "click", Control(label)) for label in labels))


def pending(label, url=PAGE, **fields):
    return PendingAction(group(label, **fields), State(url), url)


def task(path="/orders", lane="tab", **fields):
    return Task(lane, Hint(SITE + path, "a"), Cause(page=SITE + "/"), **fields)


def hinted(path, source="a", **fields):
    """The fetch of a hint from PAGE."""
    return Task("fetch", Hint(SITE + path, source, **fields), Cause(kind="link", page=PAGE))
