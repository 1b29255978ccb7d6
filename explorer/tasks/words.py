"""The patterns of words.toml."""

from dedup.vocabulary import Topics, load_toml

CONTROL_WORDS = Topics(load_toml(__package__, "words.toml"))
says = CONTROL_WORDS.says
