"""More evidence of harm never turns a held request into a sent one."""

from dataclasses import replace as changed

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from addon.guard import Memory
from addon.guard.calls import calls_in
from addon.guard.memory import harm_key
from addon.guard.words import load
from addon.protocol.cause import Control
from addon.protocol.records import Lesson
from tests.addon.guard.cases import CASES, guard

WORDS = [
    word.replace("_", " ")
    for name in ("sign-out", "delete", "operate", "toggle")
    for word in " ".join(load("words.toml")[name].values()).split()
    if word[0] != "="
]


def _control(cause, **facts):
    return replace(cause, control=replace(cause.control or Control(), **facts))


def _path(request, word):
    address, mark, query = request.url.partition("?")
    return changed(request, url=f"{address}/{word.replace(' ', '_')}{mark}{query}")


def _query(request, pair):
    return changed(request, url=f"{request.url}{'&' if '?' in request.url else '?'}{pair.replace(' ', '_')}")


def _line(cause, name, word):
    return _control(cause, **{name: f"{getattr(cause.control or Control(), name)}\n{word}".strip()})


EVIDENCE = {
    "label": lambda request, cause, word: (request, _line(cause, "label", word)),
    "class": lambda request, cause, word: (request, _line(cause, "marks", word)),
    "dialog": lambda request, cause, word: (request, _line(cause, "context", word)),
    "confirm": lambda request, cause, word: (request, _control(cause, confirm=word)),
    "switch": lambda request, cause, word: (request, _control(cause, toggle=True)),
    "opener": lambda request, cause, word: (request, replace(cause, earlier=(*cause.earlier, Control(word)))),
    "filled": lambda request, cause, word: (
        request,
        replace(cause, form="filled") if cause.form != "none" else cause,
    ),
    "password": lambda request, cause, word: (request, replace(cause, password=True)),
    "forced": lambda request, cause, word: (request, replace(cause, event="forced")),
    "path": lambda request, cause, word: (_path(request, word), cause),
    "action": lambda request, cause, word: (_query(request, f"action={word}"), cause),
    "parameter": lambda request, cause, word: (_query(request, "delete=1"), cause),
    "token": lambda request, cause, word: (_query(request, "csrf=abcdef123456"), cause),
    "override": lambda request, cause, word: (_query(request, "_method=DELETE"), cause),
}


@settings(max_examples=3000, derandomize=True, deadline=None)
@given(
    st.sampled_from([case[1:] for case in CASES.values()]),
    st.lists(st.tuples(st.sampled_from(list(EVIDENCE)), st.sampled_from(WORDS)), min_size=1, max_size=4),
    st.sampled_from(["none", "safe", "all"]),
    st.booleans(),
)
def test_adding_evidence_of_harm_never_sends_what_was_held(case, additions, level, loaded):
    request, cause = case
    memory = Memory()
    memory.teach(Lesson("loaded", call.function) for call in calls_in(request) if loaded)
    judge = guard(memory, writes=level).judge
    sent = judge(request, cause).deliver
    for name, word in additions:
        request, cause = EVIDENCE[name](request, cause, word)
        verdict = judge(request, cause)
        assert sent or not verdict.deliver, (name, word, verdict)
        sent = verdict.deliver
    memory.teach(Lesson("harm", harm_key(call), "edit") for call in calls_in(request))
    assert sent or not judge(request, cause).deliver
