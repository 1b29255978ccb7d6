from datetime import date

import pytest

from addon.protocol.page_model import Field, Option
from explorer.forms import form_key, form_state, own_fields

BLANK = Field("text", "title")
SECOND_CHOSEN = (Option("a", "A"), Option("b", "B", selected=True))


@pytest.mark.parametrize(
    ("fields", "filled"),
    [
        ([BLANK, Field("hidden", "token", value="abc")], False),
        ([Field("number", "quantity", value="1"), Field("hidden", "id", value="7")], False),
        ([BLANK, Field("date", "on", value=date.today().isoformat())], False),
        ([BLANK, Field("select", "country", value="b", options=SECOND_CHOSEN)], False),
        ([Field("text", "q", value="shoes")], False),
        ([BLANK, Field("checkbox", "notify", checked=True)], False),
        ([BLANK, Field("email", "email", value="ann@example.com")], True),
        ([BLANK, Field("date", "on", value="2001-02-03")], True),
        ([Field("text", "search_engine_name", value="Ours"), BLANK], True),
        ([Field("number", "stock", value="0")], True),
        ([Field("select", "zone", value="z", options=(Option("a"), Option("b")))], True),
        ([Field("checkbox", "public", checked=True)], True),
        ([Field("select", "role", value="b", options=SECOND_CHOSEN)], True),
        ([Field("select", "role", value="a", options=(Option("a", "A", selected=True), Option("b")))], True),
    ],
)
def test_came_filled(fields, filled):
    assert (form_state(fields) in ("preset", "partly", "filled")) is filled


def test_form_key_ignores_records_and_keeps_selectors():
    def key(number, action="add", token="abc"):
        hidden = {"action": action, "csrf": token, "id": str(number)}
        fields = [Field("hidden", name, value=value) for name, value in hidden.items()]
        return form_key([*fields, Field("text", f"note[{number}]")], f"http://shop.test/item/{number}")

    assert key(1) == key(22, token="xyz") != key(1, action="del")


def test_a_form_is_the_same_under_each_filter_that_it_hands_on():
    action, handed_on = Field("hidden", "action", value="find"), Field("hidden", "colour", value="red")
    page = "http://shop.test/?action=find&colour=red&title=x"
    assert own_fields([action, handed_on, BLANK], page) == [action, BLANK]
