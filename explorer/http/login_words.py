"""The patterns of login_words.toml."""

from dedup.vocabulary import Topics, load_toml

LOGIN_WORDS = Topics(load_toml(__package__, "login_words.toml"))
says = LOGIN_WORDS.says
