"""Tells by its name whether a header, a parameter or a setting holds a secret."""

import re
from functools import lru_cache
from urllib.parse import unquote

from addon.findings.rules import looks_random
from dedup.vocabulary import Topics, load_toml, split_camel_case

_NAMES = Topics(load_toml(__package__, "secret_names.toml"))


@lru_cache(maxsize=4096)
def _name_says(topic: str, name: str) -> bool:
    name = unquote(name[-200:])
    # Also unsplit, since odd capitals would cut a word in two: JSESSIONid.
    spellings = (re.sub(r"[\W_]+", "_", each).strip("_") for each in (split_camel_case(name), name))
    return _NAMES.says(topic, *spellings)


def names_secret(name: str) -> bool:
    return _name_says("names", name)


def is_secret(name: str, value: str) -> bool:
    if names_secret(name):
        return bool(value.strip())
    return _name_says("ambiguous_names", name) and len(value) >= 12 and looks_random(value)
