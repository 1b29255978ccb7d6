from io import BytesIO

import pytest
from mitmproxy.io import tnetstring
from mitmproxy.test import tflow

from addon.imports.flow_files import read_flows

FLOWS = (tflow.tflow(resp=True), tflow.tflow(err=True), tflow.twebsocketflow(), tflow.tdnsflow(resp=True))


@pytest.mark.parametrize("flow", FLOWS)
def test_a_flow_reads_as_it_does_with_mitmproxys_parser(flow):
    state, problems = flow.get_state(), []
    # With its version elsewhere, a flow is left to that parser.
    ours, theirs = (
        list(read_flows(BytesIO(tnetstring.dumps(each)), problems))
        for each in (state, dict(reversed(state.items())))
    )
    assert ours == theirs and not problems


def test_damage_anywhere_in_a_flow_raises_nothing():
    data = tnetstring.dumps(FLOWS[0].get_state())
    for position in range(len(data)):
        for byte in (b"-", b"9", b":"):
            list(read_flows(BytesIO(data[:position] + byte + data[position + 1 :]), []))
