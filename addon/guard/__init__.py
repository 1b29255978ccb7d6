"""The guard: which of the explorer's requests may reach the target. Pure: no proxy, no network."""

from addon.guard.answers import held_answer
from addon.guard.controls import signs_out, sounds_harmful
from addon.guard.judge import Guard, Verdict, risk_of

__all__ = ["Guard", "Verdict", "held_answer", "risk_of", "signs_out", "sounds_harmful"]
