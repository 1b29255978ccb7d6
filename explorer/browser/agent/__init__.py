"""The in-page agent: the scripts of this folder, joined in one function that runs before the page's own."""

import json
from functools import cache
from importlib.resources import files

from addon.protocol.page_model import CONTROL_RULES, FIELD_ATTRIBUTES
from addon.protocol.tag import ROUTED_HEADER

NAME = "__gillnet"

_SCRIPTS = (
    "builtins state dom evidence listeners delegation clock routing activity locks settle containment "
    "credentials editors fields typing uses facts controls links vacancy gestures perform main"
)
# Parameters of the function, so that a page which replaces these globals does not reach the agent.
_SAVED_GLOBALS = "Array, Map, Math, Node, Object, Promise, Proxy, Reflect, Set, String, URL, WeakMap, Event"


@cache
def agent_script(*, passive: bool) -> str:
    body = "\n".join(files(__name__).joinpath(f"{name}.js").read_text("utf-8") for name in _SCRIPTS.split())
    config = json.dumps(
        {
            "name": NAME,
            "passive": passive,
            "fieldAttributes": FIELD_ATTRIBUTES,
            "controls": CONTROL_RULES,
            "routedHeader": ROUTED_HEADER,
        }
    )
    return f"((config, {_SAVED_GLOBALS}) => {{'use strict';\n{body}\n}})({config}, {_SAVED_GLOBALS})"
