"""The tables of vocabulary.toml, ready to use."""

import re

from dedup.vocabulary import Topics, load_toml

DATA = load_toml(__package__, "vocabulary.toml")
says = Topics(DATA["patterns"]).says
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
