import asyncio

import pytest

from addon.protocol.policy import Policy
from addon.scope import Pins, Scope


def test_the_forms_of_an_entry():
    pins = Pins(["A.test:10.0.0.1", "b.test:443:10.0.0.2", "b.test:80:[::1]", "c.test:2001:db8::1"])
    asked = [
        ("a.test.", 1),
        ("b.test", 443),
        ("b.test", 80),
        ("b.test", 8080),
        ("c.test", 80),
        ("d.test", 80),
    ]
    found = [pins.address(*each) for each in asked]
    assert found == ["10.0.0.1", "10.0.0.2", "::1", "10.0.0.2", "2001:db8::1", None]


@pytest.mark.parametrize(
    "entry", ["a.test", "a.test:443", "a.test:b.test", "10.0.0.1:10.0.0.2", "a.test:1.2.3.999"]
)
def test_a_bad_entry_is_refused(entry):
    with pytest.raises(ValueError, match="--resolve"):
        Pins([entry])


def test_a_pin_opens_its_own_address_and_no_other():
    async def resolver(host):
        return ["93.184.216.34" if host == "shop.test" else "10.0.0.9"]

    def scope(entry):
        return Scope(Policy(origins=("https://shop.test",), resolve=(entry,)), resolver)

    public, staged = scope("api.test:10.0.0.5"), scope("shop.test:10.0.0.5")
    assert asyncio.run(public.permits_address("api.test"))
    assert asyncio.run(public.permits_peer("api.test", "10.0.0.5"))
    assert not asyncio.run(public.permits_peer("api.test", "10.0.0.9"))
    assert not asyncio.run(public.permits_address("intranet.test"))
    assert asyncio.run(staged.permits_address("intranet.test"))  # as for any site at a private address
