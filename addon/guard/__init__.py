"""The guard: which of the explorer's requests may reach the target. Pure: no proxy, no network.

It works in three stages. `calls` and `facts` turn a request and its cause into typed facts, `words` gives
their words a few classes, and `rules` is the table that decides.
"""

from functools import lru_cache

from addon.guard.answers import held_answer
from addon.guard.calls import only_shows
from addon.guard.harm import in_control_alone
from addon.guard.judge import Guard, Verdict, risk_of
from addon.guard.memory import Memory
from addon.guard.owned.claims import is_id_name
from addon.guard.owned.naming import record_ids
from addon.guard.owned.removal import Removal
from addon.guard.owned.witness import Witness
from addon.guard.parameters import role_of
from addon.guard.rules import READING_RULES
from addon.guard.words import names_destruction
from addon.protocol.cause import Control

__all__ = [
    "READING_RULES",
    "Guard",
    "Memory",
    "Removal",
    "Verdict",
    "Witness",
    "held_answer",
    "is_id_name",
    "names_destruction",
    "only_shows",
    "record_ids",
    "risk_of",
    "role_of",
    "signs_out",
    "sounds_harmful",
]


@lru_cache(maxsize=8192)
def sounds_harmful(control: Control) -> bool:
    return control.confirm is not None or bool(in_control_alone(control))


@lru_cache(maxsize=8192)
def signs_out(control: Control) -> bool:
    return any(harm.risk == "sign-out" for harm in in_control_alone(control))
