import contextlib
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dedup import (
    FormatError,
    LiveDedup,
    Observation,
    Request,
    Rules,
    Sampler,
    canonical_url,
    dedup_urls,
    explain,
    group,
    page_structure,
    read_capture,
)
from dedup.spelling import Speller, as_row
from tests.dedup.helpers import SITE, kept, names

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)

PIECES = [
    *'/?&=#;%.{}[]<>":,-_@ \n',
    "..",
    "%2e",
    "%ff",
    "1",
    "2027/01/",
    "a",
    "é",
    "²",
    "\udcff",
    "query",
    "view",
]
awkward = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
urls = st.one_of(awkward, awkward.map(lambda rest: f"{SITE}/{rest}"), st.text(max_size=30))
bodies = st.one_of(st.binary(max_size=60), awkward.map(lambda text: text.encode(errors="surrogateescape")))
types = st.sampled_from(
    ["", "text/html", "application/json", "x-www-form-urlencoded", "multipart/x; boundary=a"]
)


@seeded
@given(st.lists(st.tuples(st.sampled_from(["GET", "POST", "WS"]), urls, types, bodies), max_size=5))
def test_any_request_is_accepted(cases):
    observations = [
        Observation(
            Request(method, url, (("content-type", kind),), body), 200, True, page_structure(body, kind)
        )
        for method, url, kind, body in cases
    ]
    for rules in map(Rules, ("smart", "exact", "strict")):
        groups = group(observations, rules)
        assert sorted(index for each in groups for index in each.members) == list(range(len(cases)))
        assert all(line.isprintable() for line in explain(observations, groups, rules))
        live, sampler = LiveDedup(rules), Sampler(rules)
        for each in observations:
            live.add(each)
            sampler.offer(each.request.url, 0)
            sampler.report(each.request.url, each.structure, False)
            assert sampler.offer(each.request.url, 0).verdict == "drop"


@seeded
@given(st.sampled_from([b"", b"{", b'{"log":{"entries":[', b"<items>", b"http://h/"]), bodies)
def test_any_file_is_read_or_refused(opening, rest):
    with contextlib.suppress(FormatError):
        found = [record.request.url for record in read_capture(opening + rest).records]
        assert bool(dedup_urls(found, Rules())) == bool(found)


@seeded
@given(awkward)
def test_a_canonical_url_is_its_own_repeat(rest):
    url = f"{SITE}/{rest.replace('%', '%25')}"
    assert canonical_url(canonical_url(url)) == canonical_url(url)


@seeded
@given(st.lists(st.sampled_from([*PIECES, "/", "/", "api", "/api/", "/2027/01", "(", "x.php"]), max_size=9))
def test_the_short_cut_for_lists_spells_as_the_long_way_does(pieces):
    url, speller = (SITE + "/" + "".join(pieces)).strip(), Speller(Rules())
    assert speller.rows([url]) == [as_row(0, speller.of_url(url))]


def random_site(seed):
    """Paths, each with the route that made it."""
    rng = random.Random(seed)
    pool = names(300, seed)
    parts = ["{name}", "{id}", "users", "posts", "settings", "edit", "search", *names(4, seed + 100)]
    queries = ["", "", "?id={id}", "?user={name}", "?action=add", "?action=drop"]
    routes = [
        "/" + "/".join(rng.choices(parts, k=rng.randint(1, 4))) + rng.choice(queries) for _ in range(40)
    ]
    weights = [1 / rank for rank in range(1, len(pool) + 1)]
    return {
        route.format(name=rng.choices(pool, weights)[0], id=rng.randrange(10**5)): route
        for route in routes
        for _ in range(rng.choice([1, 10, 200]))
    }


@pytest.mark.parametrize("seed", range(15))
def test_dedup_of_its_own_output_loses_no_route(seed):
    site = random_site(seed)
    once = kept(list(site))
    assert {site[path] for path in kept(once)} == {site[path] for path in once}


@pytest.mark.parametrize("seed", range(15))
def test_order_does_not_change_the_routes(seed):
    def partition(paths):
        groups = group([Observation(Request("GET", SITE + path)) for path in paths], Rules())
        return {(each.template, frozenset(paths[index] for index in each.members)) for each in groups}

    paths = list(random_site(seed))
    assert partition(paths) == partition(random.Random(seed).sample(paths, len(paths)))
