import random
from itertools import cycle, product

import pytest

from dedup import LiveDedup, Observation, Request, Rules
from tests.dedup.helpers import SITE, kept, names


@pytest.mark.parametrize(
    "pattern", ["/users/{}", "/user.php?name={}", "/{}", "/x/{}.html", "/x?zz={}", "/img/{}.png"]
)
def test_many_names_are_a_variable(pattern):
    assert len(kept([pattern.format(name) for name in names(500)])) == 1


@pytest.mark.parametrize("pattern", ["/users/{}", "/users/{}/posts/1", "/user.php?name={}"])
def test_a_dozen_plain_words_never_merge(pattern):
    assert len(kept([pattern.format(name) for name in names(12)])) == 12


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("/admin/{}", 40),
        ("/verwaltung/{}", 40),
        ("/test/html/{}.html", 80),
        ("/users/{}.php", 300),
        ("/ajax.php?action={}", 90),
        ("/admin/shop/{}/1/change/", 40),
    ],
)
def test_fixed_pages_stay_whatever_their_language(pattern, count):
    assert len(kept([pattern.format(name) for name in names(count)])) == count


def test_fixed_words_survive_beside_a_variable():
    fixed = ["/users/search", "/users/me", "/users/me/posts", "/users/invitations", "/users/export.csv"]
    fixed += ["/users/blocked", "/users/auditlog"]
    paths = [f"/users/{name}{tail}" for name in names(200) for tail in ("", "/posts")]
    assert kept(paths + fixed) == paths[:2] + fixed


def test_an_unknown_fixed_word_is_told_by_how_often_it_recurs():
    paths = [
        f"/orgs/{index}/secrets/{word}" for index, name in enumerate(names(99)) for word in (name, "pubkey")
    ]
    assert kept(paths) == paths[:2]


def test_popular_names_merge_even_when_they_are_function_words():
    tails = ["", "/issues", "/issues/7", "/pulls", "/pulls/7/files", "/settings/hooks"]
    rng = random.Random(1)
    rare = [f"/repos/{a}/{b}{rng.choice(tails)}" for a, b in zip(names(300), names(300, 1), strict=True)]
    popular = [
        f"/repos/{owner}/{repo}{tail}" for owner in ("admin", "kim") for repo in names(30) for tail in tails
    ]
    survivors = kept([*rare, *popular, "/repos/issues/search"])
    assert len(survivors) == len(tails) + 1
    assert "/repos/issues/search" in survivors


def test_facet_combinations_fold_but_each_value_survives():
    facets = [["", *(f"{facet}={value}" for value in names(3, seed))] for seed, facet in enumerate(names(6))]
    queries = ["&".join(filter(None, chosen)) for chosen in product(*facets)]
    survivors = kept([f"/shop?{query}" for query in queries])
    assert len(survivors) < 30
    assert all(any(value in path for path in survivors) for facet in facets for value in facet)
    assert "/shop?" in survivors


def test_two_unknown_selectors_keep_every_pair():
    paths = [f"/?x={a}&y={b}&id=1" for a, b in product(names(10), names(10, 1))]
    assert kept(paths) == paths


def test_several_function_words_that_continue_like_the_names_are_names():
    spaces = [*names(40), "author", "data", "article"]
    assert len(kept([f"/namespaces/{space}/widgetsets/{n}x" for space in spaces for n in (100, 200)])) == 1


def test_parameters_named_by_verbs_take_objects():
    verbs, tables = ("select", "keys", "view"), [*names(20), "orders", "customers"]
    paths = [f"/?{verb}={table}" for table in tables for verb in verbs]
    assert kept(paths) == paths[:3]
    live = LiveDedup(Rules())
    assert not [live.add(Observation(Request("GET", SITE + path))) for path in paths][-1]


@pytest.mark.parametrize("parameters", [("view",), ("exec",), ("module", "return_module", "parent_module")])
def test_selectors_take_functions(parameters):
    paths = [f"/?{name}={word}" for word in names(20) for name in parameters]
    assert kept(paths) == paths


def test_an_indexed_parameter_is_read_by_its_name():
    assert kept(["/?order[0]=price", "/?order[0]=title"]) == ["/?order[0]=price"]
    assert len(kept(["/?action[0]=1", "/?action[0]=2"])) == 2


def test_numbered_records_do_not_make_names_of_the_words_beside_them():
    words = ["/tracker/msg", "/tracker/keyword", "/tracker/priority"]
    counts = {"issue": 60, "msg": 20, "user": 3}
    records = [f"/tracker/{word}{number}" for word, count in counts.items() for number in range(1, count + 1)]
    assert kept(words + records) == [*words, "/tracker/issue1", "/tracker/msg1", "/tracker/user1"]


def test_a_folder_with_all_sorts_of_files_holds_uploads():
    def folder(suffixes):
        files = [f"/backups/{name}.{suffix}" for name, suffix in zip(names(99), cycle(suffixes.split()))]
        return kept([*files, "/backups/zorba.html", "/backups/quux.numbers", "/backups/run.php"])

    assert len(folder("png jpg gif pdf doc xls ppt odt zip gz wav mov avi")) == 2
    assert len(folder("png css js")) == 4
