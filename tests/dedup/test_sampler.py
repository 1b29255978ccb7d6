import heapq
from itertools import count, permutations
from urllib.parse import parse_qsl, quote, urlencode, urljoin

import pytest

from dedup import Rules, Sampler
from tests.dedup.helpers import SITE, look, names

PLAIN = look("<p>")


def crawl(site, mode="smart", limit=3000):
    """Visit as the explorer does. `site` maps a path to its links, or to its links and its structure."""
    sampler, queue, order, visited = Sampler(Rules(mode)), [], count(), []

    def offer(path):
        admission = sampler.offer(SITE + path, len(queue))
        if admission.verdict == "take":
            heapq.heappush(queue, (admission.rank, next(order), SITE + path))
        return admission.verdict == "take" and admission.rank == 0

    offer("/")
    while queue:
        url = heapq.heappop(queue)[2]
        visited.append(url.removeprefix(SITE))
        assert len(visited) < limit, visited[-5:]
        page = site(visited[-1])
        links, structure = page if isinstance(page, tuple) else (page, PLAIN)
        news = [offer(link) for link in links]
        for released in sampler.report(url, structure, any(news)):
            heapq.heappush(queue, (1, next(order), released))
    return visited, sampler


USERS, ADMIN = names(500), names(40, 1)
FACETS = {
    facet: names(5, seed) for seed, facet in enumerate(["color", "size", "brand", "fit", "cut", "cloth"])
}


def shop(url):
    path, _, query = url.partition("?")
    section, chosen = path.split("/")[1], dict(parse_qsl(query))
    if path == "/":
        views = [f"/report?view={n}" for n in range(1, 10)]
        return [
            "/shop",
            "/users",
            "/calendar/2027/01",
            "/step/1",
            *views,
            *(f"/admin/{page}" for page in ADMIN),
        ]
    if path == "/shop":
        page = int(chosen.get("page", 1))
        changes = [{facet: value, "page": 1} for facet, values in FACETS.items() for value in values]
        changes += [{"page": min(page + 1, 100)}, {"sort": "price"}, {"sort": "name"}]
        products = [f"/product/{n}" for n in range(page * 20 - 19, page * 20 + 1)]
        return [f"/shop?{urlencode(chosen | change)}" for change in changes] + products, look("<ul><li>")
    if section == "product":
        number = int(path.split("/")[2])
        return [
            f"/product/{number}/reviews",
            f"/product/{number % 2000 + 1}",
            f"/users/{USERS[number % 500]}",
        ]
    if section == "users":
        return (
            [f"/users/{name}" for name in USERS]
            if path == "/users"
            else [f"/users/{path.split('/')[2]}/posts"]
        )
    if section == "calendar":
        year, month = map(int, path.split("/")[2:4])
        months = [divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1)]
        return [f"/calendar/{y}/{m + 1:02}" for y, m in months] + [
            f"/calendar/{year}/{month:02}/{d}" for d in (1, 28)
        ]
    return [f"/step/{min(int(path[-1]) + 1, 6)}"] if section == "step" else []


def test_a_large_shop_ends_by_itself_with_every_function():
    visited, sampler = crawl(shop, limit=500)
    wanted = [f"/admin/{page}" for page in ADMIN] + [f"/report?view={n}" for n in range(1, 10)] + ["/step/6"]
    assert set(wanted) <= set(visited)
    for part in ["/reviews", "/posts", "sort=", *(f"{f}={value}" for f in FACETS for value in FACETS[f])]:
        assert any(part in path for path in visited), part
    assert {"a calendar with no end", "combinations of parameters"} <= {
        trap.reason for trap in sampler.traps()
    }


@pytest.mark.parametrize("pattern", ["/test/html/{}.html", "/users/{}", "/files/{}/x.html"])
def test_identical_pages_that_each_link_somewhere_new_are_all_visited(pattern):
    pages = {pattern.format(name): f"/{name}.php" for name in names(80)}
    visited, _ = crawl(lambda path: list(pages) if path == "/" else [pages[path]] if path in pages else [])
    assert set(pages.values()) <= set(visited)


def test_numbered_pages_are_visited_while_they_differ():
    pages = {f"/x?n={n}": look(f"<input name='{name}'>") for n, name in enumerate(names(60))}
    visited, _ = crawl(lambda path: (list(pages), pages.get(path)))
    assert set(pages) <= set(visited)


def test_many_models_with_the_same_actions_are_all_visited():
    pages = [
        f"/admin/app/{model}/{tail}"
        for model in names(40)
        for tail in ("", "add/", "1/change/", "1/history/")
    ]
    assert set(pages) <= set(crawl(lambda path: pages)[0])


def test_ordinary_repeats_are_no_trap():
    paths = [
        "/admin/auth/user/1/",
        "/docs/docs/docs",
        "/a/1/1/1",
        "/x?id[]=1&id[]=1&id[]=1&id[]=1",
        "/in?next=/x?a=1",
    ]
    assert set(paths) <= set(crawl(lambda path: paths)[0])


def month_after(path):
    year, month = map(int, path[-7:].split("-")) if path != "/" else (2027, 0)
    return [f"/events?at={year + month // 12}-{month % 12 + 1:02}"]


def path_facets(path):
    chosen = path.split("/")[2:]
    return ["/".join(["/shop", *chosen, value]) for value in names(12) if value not in chosen]


TRAPS = {
    "relative link": lambda path: [path + "a/b/"],
    "appended query": lambda path: [f"{path}&q=x" if "?" in path else "/search?q=x"],
    "nested query": lambda path: [f"/login?next={quote(path, safe='')}"],
    "growing value": lambda path: [f"{path}ab" if "?" in path else "/search?q=x"],
    "calendar": month_after,
    "maze": lambda path: [f"{path}{name}/" for name in names(3, len(path))],
    "path facets": path_facets,
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_ends_and_is_reported(name):
    _, sampler = crawl(TRAPS[name], limit=800)
    assert sum(trap.skipped for trap in sampler.traps())


@pytest.mark.parametrize("name", ["relative link", "appended query", "nested query", "calendar"])
def test_exact_mode_ends_traps_too(name):
    assert crawl(TRAPS[name], "exact")[1].traps()


@pytest.mark.parametrize("width", [1, 5000])
def test_exact_mode_sees_every_page(width):
    def site(path):
        here = int(path[6:] or 0)
        return (
            [f"/page/{n}" for n in range(here + 1, min(here + width, 5000) + 1)]
            if width == 1 or not here
            else []
        )

    assert len(crawl(site, "exact", limit=6000)[0]) == 5001


def test_the_sample_tightens_with_the_backlog_and_parking_is_bounded():
    def verdicts(backlog):
        sampler = Sampler(Rules())
        return [sampler.offer(f"{SITE}/item/{n}", backlog).verdict for n in range(3000)]

    assert verdicts(0).count("take") > verdicts(5000).count("take") >= 3
    assert verdicts(0)[-1] == "drop"


def test_replaying_a_crawl_restores_the_sampler():
    visited, _ = crawl(shop)
    resumed = Sampler(Rules())
    for path in visited:
        resumed.offer(SITE + path, 0)
    released = [url for path in visited for url in resumed.report(SITE + path, PLAIN, False)]
    assert {url.removeprefix(SITE) for url in released} <= set(visited)
    assert resumed.offer(SITE + visited[-1], 0).verdict == "drop"
    assert resumed.offer(SITE + "/users/somebody", 0).kind == SITE + "/users/{name}"


def test_a_long_path_with_a_few_repeats_is_judged_at_once():
    url = (
        "http://a.test/javascript/frameworks/react/search.found/example.com/static/js/static/js/main.chunk.js"
    )
    assert Sampler(Rules()).offer(url, 0).verdict == "take"


def test_pages_that_an_author_numbered_are_each_the_first_of_a_kind():
    sampler = Sampler(Rules())
    topics = ["mouse-over", "key-down", "long-press", "tab-panel", "double-click", "context-menu", "pop-over"]
    urls = [f"http://a.test/events/{number + 1:02}-{topic}" for number, topic in enumerate(topics * 2)]
    assert [sampler.offer(url, 0).rank for url in urls] == [0] * 14


def test_one_crowded_context_does_not_use_up_the_sample_of_the_next():
    sampler = Sampler(Rules())
    for number in range(80):
        sampler.offer(f"http://a.test/?db=first&id={number}", 0, "http://a.test/?db=first")
    assert sampler.offer("http://a.test/?db=second&id=1", 0, "http://a.test/?db=second").verdict == "take"


def test_an_api_that_nests_its_nouns_in_many_ways_is_no_trap():
    nouns = ["users", "teams", "labels", "hooks", "keys", "issues", "runners", "secrets", "tags", "topics"]
    paths = [f"/api/{outer}/7/{inner}" for outer in nouns for inner in nouns]
    assert set(paths) <= set(crawl(lambda path: paths)[0])


def test_a_second_database_is_sampled_after_the_first_has_shown_its_tables_to_be_data():
    sampler = Sampler(Rules())
    for table in names(80):
        sampler.offer(f"{SITE}/?user=admin&db=first&select={table}", 0, f"{SITE}/?user=admin&db=first")
    assert (
        sampler.offer(
            f"{SITE}/?user=admin&db=second&select=orders", 0, f"{SITE}/?user=admin&db=second"
        ).verdict
        == "take"
    )


def visit(site, start):
    """Breadth first, and without the URLs that prove needless while they wait."""
    sampler, queue, visited = Sampler(Rules()), [SITE + start], []
    while queue and len(visited) < 500:
        if not sampler.has_enough(url := queue.pop(0)):
            visited.append(url.removeprefix(SITE))
            links = [urljoin(url, link) for link in site(url)]
            queue += [link for link in links if sampler.offer(link, 0, url).verdict == "take"]
            sampler.report(url, PLAIN, False)
    return visited


def test_echoes_of_relative_links_are_soon_left_alone():
    links = [f"{name}/" for name in names(6)]
    visited = visit(lambda url: [*links, "/other/page"], "/site/")
    assert {*(f"/site/{link}" for link in links), "/other/page"} < set(visited)
    assert len(visited) < 30


def test_mixes_of_known_options_are_soon_left_alone():
    options = [f"{name}=1" for name in names(6)]

    def site(url):
        chosen = set(filter(None, url.partition("?")[2].split("&")))
        return ["?" + "&".join(sorted({*chosen, option})) for option in options]

    visited = visit(site, "/list")
    assert {f"/list?{option}" for option in options} < set(visited)
    assert len(visited) < 20  # of 64


def test_routes_that_a_script_spells_out_are_no_trap_however_they_mix_their_words():
    def taken(in_code):
        sampler = Sampler(Rules())
        paths = map("/".join, permutations(("keys", "roles", "scopes", "groups", "policies", "events"), 3))
        return [sampler.offer(f"{SITE}/api/{path}", 0, in_code=in_code).verdict == "take" for path in paths]

    assert all(taken(True))
    assert not all(taken(False))
