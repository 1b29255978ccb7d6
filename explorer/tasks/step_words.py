"""An action, in the words that the page shows."""

import re

from addon.protocol.cause import Control
from explorer.tasks.agent_reports import Gesture
from explorer.tasks.words import says

_LONGEST_NAME = 60
_VERBS: dict[Gesture, str] = {
    "hold": "press and hold",
    "dblclick": "double-click",
    "contextmenu": "right-click",
    "hover": "hover over",
    "unhover": "move the mouse off",
    "key": "press a key on",
    "drop": "drop a file on",
    "dispatch": "fire a script event on",
    "type": "type in",
    "enter": "press Enter in",
    "select": "choose an option in",
}
_ON_THE_PAGE = ("scroll", "key", "leave", "dispatch")
# How icon fonts and image files are named: fa-trash, svg octicon-x, trash.png, trash-icon.
_ICON = re.compile(
    r"(?<![\w-])(?:(?:fa|bi|mdi|pi|\w*icons?)-(?!solid|regular|only|btn|button|[\dl]x\b|fw\b|[sx]?[msl]g?\b)"
    r"([a-z]+(?:-[a-z]+)?)|([a-z]{3,})(?:-icon|\.(?:png|svg|gif)))(?![\w-])"
)


def _quoted(text: str) -> str:
    return f"'{text if len(text) <= _LONGEST_NAME else text[:_LONGEST_NAME] + '…'}'"


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def label_of(control: Control) -> str:
    """What it says, in quotes. Its tooltip stands in only for a text that is empty or a symbol."""
    name = next(filter(_has_words, control.label.splitlines()), control.name)
    return name and _quoted(name)


def _unlabelled(gesture: Gesture, control: Control) -> str:
    if icon := _ICON.search(control.marks):
        thing = f"the {(icon[1] or icon[2]).replace('-', ' ')} icon"
    elif gesture in _ON_THE_PAGE and not control.element:
        return "the page"
    else:
        kind = "switch" if control.toggle else control.element or "element"
        thing = "the search box" if (control.role, kind) == ("search", "field") else f"an unlabelled {kind}"
    return f"{thing} under {_quoted(control.context)}" if _has_words(control.context) else thing


def step_words(gesture: Gesture, control: Control) -> str:
    name = label_of(control)
    # A button that closes its dialog may be the only one that the markup calls a submit button.
    if gesture == "submit" and (not name or says("closes", control.name)):
        return (
            f"submit the form {_quoted(control.context)}"
            if _has_words(control.context)
            else "submit the form"
        )
    option, _, field = control.label.partition("\n")
    if gesture == "select" and option:
        return f"choose {_quoted(option)}" + (f" in {label_of(Control(field))}" if field else "")
    return f"{_VERBS.get(gesture, gesture)} {name or _unlabelled(gesture, control)}"
