import json

import msgspec
import pytest

from addon.guard import Memory
from addon.guard.calls import calls_in
from addon.protocol.records import Lesson
from dedup import WEBSOCKET, Observation, Request, Rules, group
from tests.addon.guard.cases import click, guard

MOUSE = {
    "detail": 1,
    "screenX": 70,
    "clientY": 9,
    "button": 0,
    "ctrlKey": False,
    "metaKey": False,
    "type": "click",
}


def frame(body):
    return Request(WEBSOCKET, "ws://shop.test/live", body=body)


def invocation(target, *arguments):
    packed = msgspec.msgpack.encode([1, {}, None, target, arguments])
    size = len(packed)
    return frame(bytes([size] if size < 128 else [size & 127 | 128, size >> 7]) + packed)


def blazor_click(handler, call=1):
    event = json.dumps([{"eventHandlerId": handler, "eventName": "click"}, MOUSE])
    return invocation("BeginInvokeDotNetFromJS", str(call), None, "DispatchEventAsync", 1, event)


def kinds(requests):
    return len(group([Observation(each) for each in requests], Rules()))


def test_each_function_behind_binary_frames_is_kept_once():
    assert kinds(blazor_click(handler, call) for call, handler in enumerate([4, 5, 6, 4, 5])) == 3
    assert kinds(invocation(name, n) for n in (7, 8) for name in ("GetOrder", "CancelOrder")) == 2
    calls = ({"action": name, "id": n} for n in (7, 8) for name in ("view", "archive"))
    assert kinds(frame(msgspec.msgpack.encode(each)) for each in calls) == 2


def test_frames_of_an_unknown_protocol_merge_only_in_a_crowd():
    assert kinds(frame(bytes([8, code, 0xFF])) for code in (1, 2, 3, 1)) == 3
    assert kinds(frame(b"\x08\xff" + bytes([a, b])) for a in range(64, 104) for b in range(64, 104)) < 10


@pytest.mark.parametrize(
    ("label", "sent"),
    [
        ("Show details", True),
        ("Next page", True),
        ("Delete", False),
        ("Show to everyone", False),
        ("Select plan", False),
        ("Load factory defaults", False),
        ("Next", False),
        ("", False),
    ],
)
def test_a_blazor_click_is_sent_only_if_every_word_views(label, sent):
    memory = Memory()  # what is known of one handler says nothing of another
    memory.teach(Lesson("loaded", call.function) for call in calls_in(blazor_click(1)))
    memory.teach(Lesson("harm", call.function, "delete") for call in calls_in(blazor_click(2)))
    assert guard(memory).judge(blazor_click(4), click(label)).deliver == sent
    assert not guard(writes="none").judge(blazor_click(4), click(label)).deliver
    assert guard().judge(invocation("OnRenderCompleted", 2, None), click(label)).deliver
