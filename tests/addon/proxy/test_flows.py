import pytest
from mitmproxy.test import tutils

from addon.proxy.flow_state import FlowResult
from addon.proxy.flows import plain_request
from addon.scope.assets import asset_of
from dedup import Request


@pytest.mark.parametrize(
    ("message", "word"),
    [
        ("[Errno -2] Name or service not known", "no such host"),
        ("[Errno -3] Temporary failure in name resolution", "DNS"),
        ("[Errno 110] Connect call failed ('192.0.2.1', 80)", "timeout"),
        ("[Errno 111] Connect call failed ('192.0.2.1', 80)", "refused"),
    ],
)
def test_a_failure_starts_with_its_word(message, word):
    assert FlowResult.failed(message).reason.startswith(f"{word}: ")


def test_the_url_is_ascii_and_names_the_host_that_is_contacted():
    request = tutils.treq(host="::1", port=80, path=b"/caf\xe9?a=%20", headers=((b"Host", b"other.test"),))
    assert plain_request(request).url == "http://[::1]/caf%E9?a=%20"


@pytest.mark.parametrize(
    ("target", "static"),
    [
        ("/a.PNG", True),
        ("/a.js?v=1.2&_=99", True),
        ("/a.css?5f3e", True),
        ("/a.js?callback=run", False),
        ("/a.png?v=1&id=7", False),
        ("/get?file=a.png", False),
        ("/thumb.php/a.png", False),
        ("/a.png/edit", False),
    ],
)
def test_only_what_takes_no_input_is_an_asset(target, static):
    assert (asset_of(Request("GET", f"http://shop.test{target}")) is not None) == static
