"""Values that hold other values: JSON or Rison in a parameter, or anything in base64."""

import base64
import re
from contextlib import suppress

from dedup import Request, parameters

_BASE64 = re.compile(r"(?:[\w+/-]{4})*(?:[\w+/-]{2}==|[\w+/-]{3}=)|[\w+/-]{8,}", re.ASCII)
_RISON = re.compile(r"!?\(.*\)", re.DOTALL)
_RISON_TEXT = re.compile(r"'(?:[^'!]|!.)*+'")
_RISON_KEY = re.compile(r"[(,]([\w.$-]+):")


def from_base64(value: str) -> str:
    """Empty unless it holds printable ASCII, which a word or an id hardly ever does by chance."""
    if _BASE64.fullmatch(value):
        with suppress(ValueError):
            text = base64.urlsafe_b64decode(value + "==").decode("ascii")
            return text if text.isprintable() else ""
    return ""


def json_paths(value: str) -> list[str]:
    found = parameters(Request("POST", "http://nested/", (), value.encode())) if value[:1] in "{[" else []
    return [name for place, name, _ in found if place == "json"]


def inner_names(value: str) -> list[str]:
    text = from_base64(value) or value
    if _RISON.fullmatch(text):
        return _RISON_KEY.findall(_RISON_TEXT.sub("", text))
    return [key for path in json_paths(text) for key in path.replace("[]", "").split(".")]
