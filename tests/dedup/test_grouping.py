from dedup import LiveDedup, Observation, Request, Rules, alike, group, page_structure
from tests.dedup.helpers import SITE, form, look, names

TABLE = look("<table class='grid'><tr><td>1</td></tr></table>")
LOGIN = look("<form><input name='user'></form>")
ARTICLE = look("<article><h1>a</h1><p>b</p></article>")


def seen(path, structure=None, status=200):
    return Observation(Request("GET", SITE + path), status, structure=structure)


def members(*observations):
    return [each.members for each in group(observations, Rules())]


def test_a_group_has_its_template_and_variables():
    first, second = group([seen("/a/1/b/2/?id=3"), seen("/z"), seen("/a/4/b/5/?id=6")], Rules())
    assert (first.template, first.members, first.variables) == (
        SITE + "/a/{int}/b/{int2}/?id={value}",
        [0, 2],
        (1, 3),
    )
    assert (second.template, second.variables) == (SITE + "/z", ())


def test_the_kept_request_is_delivered_then_successful_then_fullest():
    observations = [
        Observation(form("a=1&b=1"), 200, delivered=False),
        Observation(form("a=1&b=2"), 500),
        Observation(form("a=1&b="), 200),
        Observation(form("a=1&b=3"), 200),
    ]
    assert [group(observations[:count], Rules())[0].kept for count in (2, 3, 4)] == [1, 2, 3]


def test_views_are_told_apart_by_their_pages():
    assert members(seen("/?view=1", TABLE), seen("/?view=2", LOGIN), seen("/?view=3", TABLE)) == [[0, 2], [1]]
    assert members(seen("/?x=1", TABLE), seen("/?x=2", LOGIN), seen("/?x=3", TABLE)) == [[0, 2], [1]]


def test_an_unknown_fixed_page_is_told_from_users_by_its_structure():
    users = [seen(f"/users/{name}", ARTICLE) for name in names(30)]
    assert members(*users, seen("/users/rangliste", TABLE))[1:] == [[30]]


def test_errors_searches_and_changing_pages_do_not_split():
    assert len(members(seen("/a/1", TABLE), seen("/a/2", ARTICLE, 404))) == 1
    assert len(members(seen("/s?q=a", TABLE), seen("/s?q=b", ARTICLE))) == 1
    assert len(members(seen("/cart", TABLE), seen("/cart", ARTICLE))) == 1


def test_structure_ignores_text_repeats_and_numbers():
    assert look("<li class='post-1'>a</li>") == look("<li class='post-22'>b</li>" * 50)
    assert page_structure(b'[{"a":1}]', "application/json") == page_structure(
        b'[{"a":2},{"a":3}]', "text/json"
    )
    assert page_structure(b"x", "image/png") is None
    assert 0 <= LOGIN < 2**63


def test_a_badge_leaves_pages_alike_but_a_field_does_not():
    layout = "".join(f"<div class='{name}'>" for name in names(40))
    assert alike(look(layout), look(layout + "<b class='sale'>"))
    assert not alike(look(layout), look(layout + "<input name='coupon'>"))
    assert not alike(TABLE, ARTICLE)
    assert not alike(None, None)


def test_the_live_log_learns_as_it_goes():
    live = LiveDedup(Rules())
    paths = [
        path for name in names(2000) for path in (f"/users/{name}", f"/u.php?name={name}", "/users/search")
    ]
    firsts = [template for path in paths if (template := live.add(seen(path, ARTICLE)))]
    assert len(firsts) == 2 * 13 + 1
    assert {SITE + "/users/{name}", SITE + "/u.php?name={value}", SITE + "/users/search"} <= set(firsts)
    assert live.add(seen("/users/rangliste", TABLE))


def test_the_live_log_in_exact_mode():
    live = LiveDedup(Rules("exact"))
    assert [bool(live.add(seen(path))) for path in ("/a/1", "/a/2", "/a/1?utm_id=1")] == [True, True, False]
