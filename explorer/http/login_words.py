"""The patterns of login_words.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files


@cache
def patterns() -> dict[str, str]:
    lists = tomllib.loads(files(__package__).joinpath("login_words.toml").read_text("utf-8"))
    return {name: "|".join(parts) for name, parts in lists.items()}


def says(meaning: str, text: str) -> bool:
    return re.search(patterns()[meaning], text, re.IGNORECASE) is not None
