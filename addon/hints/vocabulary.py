"""The tables of vocabulary.toml, ready to use."""

import re
import tomllib
from pathlib import Path

DATA = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))


def _any_of(name: str) -> re.Pattern[str]:
    return re.compile("|".join(DATA["patterns"][name]), re.I)


NOISE_URL = _any_of("noise_url")
NOISE_STRING = _any_of("noise_string")
RESOURCE_PATH = _any_of("resource_path")
ENDPOINT_STRING = _any_of("endpoint_string")
URL_NAME = _any_of("url_name")
VENDOR_SOURCE = _any_of("vendor_source")
HIDING_STYLE = _any_of("hiding_style")
HIDING_CLASS = _any_of("hiding_class")
COMPLAINT_CLASS = _any_of("complaint_class")
METHODS = frozenset(("GET", "POST", "PUT", "PATCH", "DELETE"))

_SAMPLES = [(re.compile(pattern, re.I), value) for pattern, value in DATA["samples"].items()]
_PLACEHOLDER = re.compile(
    r"(?<=[/=]):([A-Za-z_]\w*)(?:\([^)]{0,200}\))?(?:[?*+](?=/|$))?|\{\{?\s*([\w.-]+)\*?\s*\}\}?"
)


def sample_for(name: str) -> str:
    """A value for a parameter of which only the name is known."""
    return next((str(value) for pattern, value in _SAMPLES if pattern.search(name)), "1")


def fill_placeholders(template: str) -> str:
    """Put sample values into /users/:id and /users/{id}, and drop a URI template's {?options}."""
    template = re.sub(r"\{[?&/#][^{}]*\}", "", template)
    return _PLACEHOLDER.sub(lambda match: sample_for(match[1] or match[2]), template)
