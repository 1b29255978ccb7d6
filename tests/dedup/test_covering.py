from itertools import product

from dedup import Observation, Origins, Request, Rules, cover, parameters
from dedup.origins import record_names
from tests.dedup.helpers import SITE, form, look, names


def page(seed):
    """A page with many parts, like no other seed's."""
    return look("".join(f"<div class='{name}'>" for name in names(60, seed)))


LIST = page(1)


def get(path, structure=LIST, status=200, **fields):
    return Observation(Request("GET", SITE + path), status, structure=structure, **fields)


def held(request, risk="edit", **fields):
    return Observation(request, delivered=False, risk=risk, **fields)


def log(observations, origins=Origins()):  # noqa: B008
    groups = cover(observations, Rules(), origins)
    assert sorted(index for each in groups for index in each.members) == list(range(len(observations)))
    requests = (observations[each.kept].request for each in groups)
    return [
        each.url.removeprefix(SITE) + (f" {each.body.decode()}" if each.body else "") for each in requests
    ]


def test_mixes_of_filters_leave_the_few_that_show_every_input():
    options = [
        ("", "type=assigned", "type=mentioned"),
        ("", "state=open", "state=closed"),
        ("", "label=1", "label=2"),
    ]
    paths = ["/issues?" + "&".join(filter(None, mix)) for mix in product(*options)]
    assert log([*map(get, paths), get("/issues?q=a")]) == [
        "/issues?type=assigned&state=open&label=1",
        "/issues?q=a",
    ]


def test_each_function_of_a_front_controller_keeps_all_of_its_inputs():
    paths = [f"/?action={action}&{name}=1" for action in ("show", "rate") for name in ("id", "x")]
    assert sorted(log(list(map(get, paths)))) == sorted(paths)
    pages = [get("/?db=a"), get("/?db=a&indexes=1", page(2)), get("/?db=a&triggers=1", page(3))]
    forms = [held(form("name=a", f"/?db=a{rest}")) for rest in ("", "&indexes=1", "&triggers=1")]
    assert len(log(pages + forms)) == 6


def test_values_stay_where_short_answers_prove_nothing():
    paths = [f"/?m={m}&a={a}" for m in ("user", "post", "tag") for a in ("list", "edit", "show")]
    assert len(log([get(path, look("ok")) for path in ["/", *paths]])) == 10
    assert len(log([get("/r?x=foo", None), get("/r?x=bar", None), get("/r?x=bar&y=1", None)])) == 2


def test_a_page_of_another_kind_stays():
    assert log([get("/a?x=1"), get("/a?x=2", page(2)), get("/a?x=3")]) == ["/a?x=1", "/a?x=2"]
    assert len(log([get("/?view=1"), get("/?view=2", page(2)), get("/?view=3")])) == 2


def test_a_fragment_makes_no_request():
    assert log([get("/docs#/a/b"), get("/docs"), get("/docs#!/c?d=1")]) == ["/docs"]


def test_a_working_request_is_preferred_and_a_server_error_stays():
    seen = [get("/a?x=1&y=1", status=404), get("/a?x=2"), get("/a?y=2"), get("/b/1"), get("/b/2", status=500)]
    assert log(seen) == ["/b/2", "/a?x=2", "/a?y=2", "/b/1"]
    assert log([held(form("a=1"), guessed=True), held(form("a=2"))]) == ["/do a=2"]


def test_risky_and_safe_requests_never_stand_for_each_other():
    seen = [Observation(form("a=1&b=1"), 302), held(form("a=2")), held(form("a=3"), "delete")]
    assert len(log(seen)) == 3
    assert len(log([Observation(form("a=1"), 302), held(form("a=2&b=2"))])) == 2


def test_names_with_the_same_pages_below_them_are_one_variable():
    below = ("issues", "pulls", "wiki", "activity", "settings", "releases")
    owners = ("zorba/demo", "admin/quux", "vilma/notes")
    seen = [get(f"/{owner}/{rest}", page(seed)) for owner in owners for seed, rest in enumerate(below)]
    groups = cover(seen, Rules(), Origins())
    assert [each.template for each in groups] == [f"{SITE}/{{name}}/{{name2}}/{rest}" for rest in below]
    assert len(log([get(f"/{owner}/{rest}") for owner in owners for rest in below])) == 18


def test_what_was_typed_or_given_as_a_name_is_data():
    given = set(
        record_names({"items": [{"id": 1, "userName": "zorba"}, {"id": 2, "slug": "vilma"}], "name": "x"})
    )
    assert given == {"zorba", "vilma"}
    seen = [get("/w/Gillnetabcd"), get("/w/Zandbak"), get("/w/search"), get("/u/zorba"), get("/u/vilma")]
    seen += [get(f"/?page={name}&do=edit") for name in ("Gillnetabcd", "Zandbak", "Hoofd")]
    assert len(log(seen)) == 8
    assert len(kept := log(seen, Origins(given, "gillnet"))) == 4
    assert {"/w/Zandbak", "/w/search", "/u/zorba"} < set(kept)


def test_a_calendar_leaves_one_entry():
    assert len(log([get(f"/events/{year}/{month}") for year in (2026, 2027) for month in range(1, 13)])) == 1


def test_the_first_tenth_holds_half_of_the_inputs():
    seen = [get(f"/{name}.php" + "?id=1" * (number < 10)) for number, name in enumerate(names(28))]
    seen += [get(f"/{path}?a=1&b=2&c=3&d=4&e=5") for path in ("find", "report")]
    first = cover(seen, Rules(), Origins())[:3]
    assert sum(len(parameters(seen[each.kept].request)) for each in first) >= 10
