import io
import re
import zipfile
from datetime import date, datetime

import pytest

from addon.protocol.page_model import Field, Option
from explorer.forms import Filler, new_marker

MARKER = "gillnetabcd"


def fill(*fields, complaints=(), attempt=0, **user_values):
    return Filler(MARKER, user_values).fill(fields, complaints, attempt)


def options(*labels):
    return tuple(Option(label.lower(), label) for label in labels)


def test_markers_are_short_and_differ():
    assert re.fullmatch("gillnet[a-z]{4}", new_marker())
    assert len({new_marker() for _ in range(5)}) > 1


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        (Field("text", "x"), MARKER),
        (Field("text", "x", maxlength=4), "gill"),
        (Field("text", "x", minlength=30), MARKER + ".{19}"),
        (Field("text", "x", label="Correo electrónico"), MARKER + "@example.com"),
        (Field("email", "x", maxlength=16), r"\w+@example.com"),
        (Field("email", "x", placeholder="e.g. ceo@real.com"), MARKER + "@example.com"),
        (Field("text", "x", label="Телефон"), "2025550143"),
        (Field("tel", "x", pattern=r"\d{3}-\d{3}-\d{4}"), "202-555-0143"),
        (Field("tel", "x", placeholder="(415) 867-5309"), r"\(202\) 555-0143"),
        (Field("text", "billingZip"), "10001"),
        (Field("text", "x", autocomplete="shipping postal-code", maxlength=4), "1010"),
        (Field("text", "x", inputmode="numeric"), "1"),
        (Field("text", "homepage"), "https://example.com/" + MARKER),
        (Field("number", "x", min="7", max="20", step="5"), "7"),
        (Field("number", "age", min="0.5", max="10", step="2"), "8.5"),
        (Field("number", "x", max="-3"), "-3"),
        (Field("text", "x", label="Seats (2-6)"), "2"),
        (Field("text", "x", label="Code (6 digits)"), r"\d{6}"),
        (Field("text", "x", placeholder="e.g. AB-1234"), "AB-1234"),
        (Field("text", "dob", placeholder="DD/MM/YYYY"), "05/05/1990"),
        (Field("text", "x", placeholder="TT.MM.JJJJ"), r"\d\d\.\d\d\.\d{4}"),
        (Field("date", "x", min="2001-01-01", max="2001-01-01"), "2001-01-01"),
        (Field("time", "x", min="13:00", step="1800"), "13:00"),
        (Field("week", "x"), r"\d{4}-W\d\d"),
        (Field("text", "x", pattern="[a-z]+"), MARKER),
        (Field("text", "x", pattern="[A-Z]+"), MARKER.upper()),
        (Field("text", "x", pattern=r"(?<a>\p{Lu}{2})-\k<a>\d"), r"([A-Z]{2})-\1\d"),
        (Field("text", "x", pattern=r"(?=.*\d)(?=.*[A-F])[A-F\d]{4}"), r"(?=.*\d)(?=.*[A-F])\w{4}"),
        (Field("text", "x", pattern="(("), MARKER),
        (Field("text", "x", pattern="((a{999}){999}){999}"), MARKER),
        (Field("password", "x", maxlength=8), r"(?=.*[A-Z])(?=.*\d)(?=.*\W).{8}"),
        (Field("text", "x", label="What is 3 + four?"), "7"),
        (Field("text", "x", label="12 - 5 ="), "7"),
        (Field("text", "x", label='Type "HUMAN" to go on'), "HUMAN"),
        (Field("select", "x", options=(Option("", "Choose"), *options("Delete all", "Export"))), "export"),
    ],
)
def test_first_value(field, expected):
    assert re.fullmatch(expected, fill(field)[0])
    assert fill(field) == fill(field)


@pytest.mark.parametrize(
    ("kind", "complaint", "expected"),
    [
        ("text", "Must be at least 12 characters", ".{12,}"),
        ("text", "Ensure this value has at most 5 characters (it has 11).", ".{1,5}"),
        ("text", "Must be 5 digits", r"\d{5}"),
        ("text", "Must be between 18 and 99", "18"),
        ("text", "Must be between 20 and 30 characters", ".{20,30}"),
        ("number", "Must be greater than 100", "101"),
        ("text", "Mindestens 15 Zeichen", ".{15,}"),
        ("text", "That is already taken", MARKER + ".+"),
        ("email", "Already registered", MARKER + r".+@example\.com"),
        ("text", "Must start with INV-", "INV-.+"),
        ("text", "Must start with 'ab' and be 6 characters long", "ab.{4}"),
        ("text", "Use the format XX-0000", r"[A-Z]{2}-\d{4}"),
        ("text", "Invalid date", r"\d{4}-\d\d-\d\d"),
        ("text", "Date must be DD.MM.YYYY", r"\d\d\.\d\d\.\d{4}"),
        ("text", "Must be a number", r"\d+"),
        ("text", "Enter a valid email address.", r".+@example\.com"),
        ("text", "Must be uppercase", "[A-Z]+"),
        ("text", "Must be one of: 'red', 'green'", "red"),
        ("password", "Needs at least 1 digit and at least 24 characters", r"(?=.*\d)(?=.*[A-Z]).{24,}"),
    ],
)
def test_value_after_a_complaint(kind, complaint, expected):
    assert re.fullmatch(expected, fill(Field(kind, "x", complaint=complaint), attempt=1)[0])
    assert re.fullmatch(expected, fill(Field(kind, "x"), complaints=[complaint], attempt=1)[0])


def test_what_is_left_alone():
    fields = (
        Field("hidden", "token"),
        Field("text", "a", readonly=True),
        Field("text", "url", invisible=True),
        Field("text", "b", label="Leave this field blank"),
        Field("text", "c", value="kept"),
        Field("checkbox", "d", label="Delete my account", required=True),
        Field("checkbox", "e", label="Newsletter"),
        Field("select", "f", options=(Option("", "-"), Option("3", "Delete selected"))),
    )
    assert fill(*fields) == fill(*fields, complaints=["Something went wrong"], attempt=1) == [None] * 8


def test_the_user_s_values_win():
    fields = (
        Field("password", "pw", value="old"),
        Field("password", "again", label="Repeat password"),
        Field("select", "plan", options=(Option("1", "Free"), Option("2", "Pro"))),
        Field("radio", "size", value="s"),
        Field("radio", "size", value="l"),
    )
    assert fill(*fields, PW="mine", plan="pro", size="l") == ["mine", "mine", "2", None, True]


def test_boxes_and_radios():
    fields = (
        Field("checkbox", "a", label="Acepto los términos"),
        Field("radio", "do", value="remove"),
        Field("radio", "do", value="keep"),
        Field("radio", "do", value="other"),
    )
    assert fill(*fields) == [True, None, True, None]


def test_dates_are_in_order_and_the_user_is_an_adult():
    start, end, born = fill(Field("date", "check_in"), Field("date", "check_out"), Field("date", "birthday"))
    assert date.today().isoformat() < start < end
    assert date.today().year - datetime.fromisoformat(born).year > 21


def test_earlier_complaints_still_count():
    filler = Filler(MARKER, {})
    fields = [Field("password", "password"), Field("password", "password2"), Field("text", "phone")]
    first = filler.fill(fields)
    second = filler.fill(fields, ["Password must be at least 30 characters"], 1)
    third = filler.fill(fields, ["Invalid phone number"], 2)
    assert len(third[0]) >= 30
    assert second[0] == third[0] == third[1]
    assert first[2] == second[2] != third[2]


def test_with_no_message_the_next_format_is_tried():
    assert len({fill(Field("text", "phone"), attempt=attempt)[0] for attempt in range(4)}) == 4


@pytest.mark.parametrize(
    ("accept", "label", "start"),
    [
        ("image/*", "", b"\x89PNG"),
        (".JPEG", "", b"\xff\xd8"),
        ("image/gif", "", b"GIF89a"),
        ("", "Your CV", b"%PDF"),
        (".txt, .csv", "Import", b"name,"),
        ("application/json", "Photo", b"{"),
    ],
)
def test_uploads(accept, label, start):
    assert fill(Field("file", "f", accept=accept, label=label))[0].content.startswith(start)


def test_an_archive_opens():
    (upload,) = fill(Field("file", "f", accept=".zip"))
    assert zipfile.ZipFile(io.BytesIO(upload.content)).namelist() == [MARKER + ".txt"]


def test_a_choice_beyond_the_listed_options_is_kept():
    assert fill(Field("select", "zone", value="utc", options=options("Accra", "Adak"))) == [None]


def test_a_search_form_that_came_with_choices_gets_one_term():
    boxes = [Field("checkbox", f"column{number}", checked=True) for number in range(5)]
    fields = [Field("text", "search"), Field("text", "store_as")]
    assert all(Filler("zq7", {}).fill(fields))
    assert Filler("zq7", {}).fill(fields + boxes)[:2] == ["zq7", None]


@pytest.mark.parametrize("label", ["- no selection -", "-- any --", "Not set"])
def test_an_option_that_stands_for_none_is_not_chosen(label):
    assert fill(
        Field("select", "priority", value="-1", options=(Option("-1", label), Option("3", "bug")))
    ) == ["3"]


def test_optional_fields_are_left_blank_once_one_names_no_record():
    filler = Filler(MARKER, {})
    fields = [Field("text", name) for name in ("title", "superseder", "nosy", "keyword")]
    assert all(filler.fill(fields))
    title, *others = filler.fill(fields, [f'Error: property "nosy": "{MARKER}" is not a user.'], 1)
    assert MARKER in title.lower()
    assert others == ["", "", ""]
    assert [bool(value) for value in filler.fill(fields, ["Keyword is required"], 2)] == [
        True,
        False,
        False,
        True,
    ]


def test_the_required_fields_are_tried_alone_once_after_a_vague_refusal():
    filler = Filler(MARKER, {})
    fields = [Field("text", "title"), Field("text", "parent"), Field("text", "city", label="City *")]
    tries = [filler.fill(fields, ["Something went wrong"], attempt) for attempt in (1, 2)]
    assert [[bool(value) for value in values] for values in tries] == [[True, False, True], [True] * 3]


def test_a_required_reference_is_one_that_the_application_has_shown():
    filler = Filler(MARKER, {})
    filler.fill([Field("select", "project_id", options=(Option("", "All"), Option("812", "Roof")))])
    fields = [Field("text", "title"), Field("text", "project", required=True)]
    assert [filler.fill(fields, ["Project does not exist"], attempt)[1] for attempt in (1, 2)] == ["812", "1"]


def test_an_account_that_the_application_has_shown_is_never_named():
    filler = Filler(MARKER, {})
    filler.fill([Field("text", "username", value="alice")])
    assert MARKER in filler.fill([Field("text", "username")], ["Username not found"], 1)[0]


def test_an_edit_form_gets_no_guess_where_its_record_has_no_value():
    rest = Field("text", "superseder"), Field("text", "zone", required=True), Field("textarea", "note")
    assert [value is None for value in fill(Field("text", "title", value="Annual report"), *rest)] == [
        True,
        True,
        False,
        False,
    ]
    assert None not in fill(Field("text", "title"), *rest)
