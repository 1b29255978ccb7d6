"""The patterns of words.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    lists = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    return {name: re.compile("|".join(parts), re.IGNORECASE) for name, parts in lists.items()}


def pattern(meaning: str) -> re.Pattern[str]:
    return _patterns()[meaning]


def says(meaning: str, text: str) -> bool:
    return pattern(meaning).search(text) is not None
