from dataclasses import replace
from itertools import product

from dedup import Observation, Origins, Request, Rules, cover, parameters
from dedup.origins import link_names, record_names
from dedup.structure import page_outline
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


def test_a_read_that_was_held_for_want_of_evidence_stays_only_for_what_it_adds():
    def unexplained(path):
        return held(Request("GET", SITE + path), "unexplained")

    seen = [unexplained("/a?x=2&y=2"), get("/a?x=1&y=1"), unexplained("/b?x=2&z=1"), get("/b?x=1")]
    seen += [get("/c?x=1"), held(Request("GET", SITE + "/c?x=2"), "delete")]
    assert sorted(log(seen)) == ["/a?x=1&y=1", "/b?x=1", "/b?x=2&z=1", "/c?x=1", "/c?x=2"]


def test_an_edit_of_our_own_record_stands_for_those_that_were_held():
    seen = [held(form("a=1", "/notes/1")), Observation(form("a=2", "/notes/9"), 302, risk="edit", own=True)]
    assert log(seen) == ["/notes/9 a=2"]


def test_a_guess_that_names_nothing_gives_way_to_a_fuller_write():
    empty, other = held(form("", "/a"), guessed=True), held(form("", "/b"), guessed=True)
    assert log([empty, held(form("action=save&x=1", "/a")), other]) == ["/a action=save&x=1", "/b"]


def test_switches_and_rows_of_a_form_are_each_shown_once():
    bodies = [f"format={a}&kind={b}" for a in ("csv", "sql") for b in ("full", "part")]
    assert len(kept := log([held(form(body)) for body in bodies])) == 2
    assert all(word in " ".join(kept) for word in ("csv", "sql", "full", "part"))
    assert len(log([held(form(f"action=drop&_selected_action={row}")) for row in range(9)])) == 1
    assert len(log([held(form(f"selected_action={verb}")) for verb in ("drop", "keep")])) == 2
    assert len(log([get(f"/t?where[0][col]={name}&where[0][op]=LIKE", None) for name in names(5)])) == 1


def test_one_form_of_a_page_shows_the_options_that_all_of_them_take_along():
    pages = ["/list", "/list?a=1", "/list?b=1"]
    forms = [held(form(f"action={verb}", path)) for verb in ("hide", "drop") for path in pages]
    assert sum(" " in line for line in log([*map(get, pages), *forms])) == 3


def test_signing_out_is_one_function_on_whichever_page_it_is():
    paths = ["/a?action=logout", "/b?action=logout", "/logout", "/api/logout"]
    seen = [held(Request("GET", SITE + path), "sign-out") for path in paths]
    assert sorted(log(seen)) == ["/a?action=logout", "/api/logout", "/logout"]


def test_a_plain_page_and_a_file_are_not_lost_among_pages():
    layout = "".join(f"<div class='{name}'>" for name in names(60))
    plain, editor = look(layout + "<input name=q>"), look(layout + "<input name=pass>")
    seen = [get("/?db=1", plain), *(get(f"/?db=1&user=1{rest}", editor) for rest in ("", "&a=1", "&b=1"))]
    assert "/?db=1" in log(seen)
    assert len(log([get("/msg/1"), get("/msg/2/", None)])) == 2


def test_words_that_stand_for_each_other_below_many_parents_are_names():
    def below(*words):
        views = enumerate(("src", "log", "blame", "raw"))
        return [get(f"/{view}/{word}", page(seed)) for seed, view in views for word in words]

    assert len(log(below("main", "notes", "README.md"))) == 4
    assert len(log(below("add", "edit"))) == 8
    assert len(log([replace(each, structure=LIST) for each in below("main", "notes")])) == 8


def test_leaves_with_the_very_same_page_are_one():
    periods = [f"/activity/{each}" for each in ("daily", "weekly", "monthly", "quarterly", "yearly", "ever")]
    assert len(log(list(map(get, periods)))) == 1
    assert len(log([get(path, look("ok")) for path in periods])) == 6
    assert len(log([get(path, page(seed)) for seed, path in enumerate(periods)])) == 6
    assert len(log([get(f"/tracker/msg{number}") for number in (1, 2, 3)])) == 1


def test_a_link_that_shows_its_own_segment_gives_a_name():
    links = """<a href="/w/Zandbak"><i class="icon"></i> Zandbak</a> <a href='?t=a%2Db&amp;x=1'>a-b</a>
    <a href="/issues">Issues</a> <a href="/w/edit">edit</a> <a href="?page=12">12</a>
    <a href="/w/Hoofd"><img></a> Hoofd</p>"""
    assert set(link_names(links)) == {"Zandbak", "a-b"}


def test_known_names_are_one_variable_even_with_no_page_to_compare():
    paths = ["/zip/main.bundle", "/zip/zorba.bundle", "/zip/main.tar", "/zip/list", "/about", "/zorba"]
    seen = [get(path, None) for path in paths]
    assert len(log(seen)) == 6
    assert set(paths) - set(log(seen, Origins({"main", "zorba", "about"}))) == {"/zip/zorba.bundle"}


def test_values_that_give_the_very_same_page_are_one():
    def kept(outlines):
        return log(list(map(get, outlines)), Origins(outlines={SITE + k: v for k, v in outlines.items()}))

    tabs = {"/u?tab=fans": 1, "/u?tab=idols": 1, "/u?tab=stars": 2}
    assert kept(tabs) == ["/u?tab=fans", "/u?tab=stars"]
    assert kept({"/u": 1, **tabs}) == ["/u?tab=fans", "/u?tab=stars"]
    assert len(kept({"/?action=hide": 1, "/?action=pin": 1})) == 2


def test_an_outline_ignores_text_and_numbers_but_no_part():
    def outline(markup):
        return page_outline(markup.encode(), "text/html")

    assert outline("<p id='r1' class=a>x</p>") == outline("<p id='r2' class=a>y</p><p id='r3'></p>")
    assert outline("<div id='chart'></div>") != outline("<div id='editor'></div>")


def test_a_create_within_our_own_record_stands_for_one_that_was_held_in_its_favour():
    theirs = held(form("text=a", "/notes/1/comments"), "unexplained", spare=True)
    assert log([theirs, Observation(form("text=b", "/notes/9/comments"), 302)]) == [
        "/notes/9/comments text=b"
    ]
    assert log([theirs]) == ["/notes/1/comments text=a"]
