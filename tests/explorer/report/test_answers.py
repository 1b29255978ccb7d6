"""What the report says, of real crawls and of folders that were made otherwise."""

import json
import shlex

import pytest
from aiohttp import web

from addon.protocol.page_model import Hint
from addon.storage.store import Store, encode_json
from explorer.report.areas import areas
from tests.crawling import crawl, gillnet
from tests.explorer.report.folders import SITE, record, report_data, report_rows, report_tables, reported
from tests.sites.server import html

HOME = """<h1>Hello Ann</h1><a href=/staff/pay>Pay</a><a href=/staff/leave>Leave</a><a href=/app>App</a>
<a href=/items/1>One</a><a href=/items/2>Two</a><a href=/items/1/delete>Delete</a>
<form method=post action=/vouchers><input name=voucher><button>Create</button></form>
<button onclick="fetch(['/parcels', 7, 'frob'].join('/'), {method: 'POST'})">Frob</button>
<script>function never() { fetch('/api/import-jobs', {method: 'POST', body: '{"a": 1}'}) }</script>"""
REFUSAL = """<form method=post action=/vouchers><p class=error role=alert>Error: no such voucher</p>
<input name=voucher><button>Create</button></form>"""


def titles(folder):
    return [each["title"] for each in report_data(folder)["overview"]["statements"]]


def places(folder, site=SITE):
    """What is to be visited, by cause."""
    (section,) = (each for each in report_data(folder)["sections"] if each["id"] == "visit")
    return {
        table["title"]: sorted(
            item["text"].replace(site, "") for row in table["rows"] for item in row["items"]
        )
        for table in section["tables"]
    }


def test_a_crawl_says_what_it_missed_and_its_flags_release_what_it_held(serve, tmp_path):
    def home(request):
        return html(HOME) if request.cookies.get("sid") == "ann" else web.Response(status=401)

    def refuse(_):
        return web.Response(status=403)

    site = serve(
        {
            "/": home,
            "/staff/pay": refuse,
            "/staff/leave": refuse,
            "/app": "<div id=root></div><script>throw new Error('no')</script>",
            "/items/1": "<p>One",
            "/items/2": "<p>Two",
            "/vouchers": lambda _: html(REFUSAL, status=422),
        }
    )
    gillnet("crawl", site.url, "-o", tmp_path, "--max-time", 150, "--cookie", "sid=ann")

    assert titles(tmp_path) == ["Incomplete", "Logged in with the given cookie"]
    with Store.open(tmp_path) as store:
        made = sum(each.count for each in store.records())
    assert sum(part["count"] for part in report_data(tmp_path)["overview"]["parts"]) == made
    missed, tables = places(tmp_path, site.url), report_tables(tmp_path)
    assert missed["Refused to this user"] == ["GET /staff/leave", "GET /staff/pay"]
    assert tables["Refused to this user"] == [[f"{site.url}/staff…", "2", "Answered 403"]]
    assert missed["Behind a held request"] == ["GET /items/1/delete", "POST /parcels/7/frob"]
    assert missed["Views that never rendered"] == ["GET /app"]
    assert missed["Seen only in code"] == ["POST /api/import-jobs"]
    assert "no such voucher" in tables["Forms never accepted"][0][2]
    assert "Out of time" not in missed

    held = [*tables["Held for want of evidence"], *tables["Held as harmful"]]
    flags = [word for row in held if "import-jobs" not in row[1] for word in shlex.split(row[-1])]
    assert not site.got("/parcels/7/frob", "POST") and not site.got("/items/1/delete")
    gillnet("crawl", "--resume", "-o", tmp_path, *flags)
    assert site.got("/parcels/7/frob", "POST") and site.got("/items/1/delete")
    assert not site.got("/api/import-jobs", "POST")
    assert "Behind a held request" not in places(tmp_path)


def test_what_time_left_in_the_queue_is_listed_only_if_its_function_is_new(serve, tmp_path):
    links = ["/items/1?tab=info", "/items/2?tab=info", "/items/3?tab=info", "/items/4?tab=log", "/help/faq"]
    site = serve({"/": "".join(f"<a href={link}>Open</a>" for link in links), "*": "<p>Text"})
    crawl(site.url, tmp_path, "--mode", "static", "--max-pages", 2)
    assert titles(tmp_path) == ["Stopped early", "Not logged in"]
    fetched = {each.target for link in links for each in site.got(link.partition("?")[0])}
    listed = [line.removeprefix("GET ") for line in places(tmp_path, site.url)["Out of time"]]
    functions = [link.partition("?")[2] or link for link in (*fetched, *listed)]
    assert sorted(functions) == ["/help/faq", "tab=info", "tab=log"]


TASK = (
    "a",
    "queued",
    encode_json({"lane": "tab", "target": {"url": f"{SITE}/", "source": "a"}, "cause": {}}),
)
ENDED = {"ending": {"ending": "complete", "reason": "nothing was left to try", "seconds": 9}}
ANN = {"settings": {"username": "ann", "password": "swordfish"}}
LOST = [("session", f"{SITE}/a", "the session was lost here")]


@pytest.mark.parametrize(
    ("meta", "gaps", "expected"),
    [
        (ENDED | ANN | {"session confirmed": 2e9}, (), ["Complete", "Logged in as ann"]),
        (ENDED | {"settings": {"cookie": ["a=1"]}}, (), ["Complete", "Ran with the given cookie, but no"]),
        ({}, (), ["Unfinished", "Not logged in"]),
        # Format 1 stored no more than the reason.
        ({"ending": {"reason": "--max-time 9 was reached", "seconds": 9}}, (), ["Stopped", "Not logged in"]),
        ({"ending": {"reason": "it was over", "seconds": 9}} | ANN, LOST, ["Incomplete", "Session lost"]),
    ],
)
def test_the_ending_and_the_session(tmp_path, meta, gaps, expected):
    reported(tmp_path, [record("GET", "/")], meta, tasks=[TASK], **({"gaps": gaps} if gaps else {}))
    assert [title[: len(start)] for title, start in zip(titles(tmp_path), expected, strict=True)] == expected


def test_manual_browsing_lists_the_links_that_nobody_followed(tmp_path):
    hints = [Hint(f"{SITE}/items/8", "a"), Hint(f"{SITE}/admin", "a"), Hint("https://other.test/", "a")]
    hints += [Hint(f"{SITE}/logo.png", "img", "resource"), Hint(f"{SITE}/api/x", "javascript", guessed=True)]
    to_login = {"status": 302, "response_headers": (("Location", "/login?next=/vault"),), "cause": "manual"}
    records = [record("GET", "/items/7", cause="manual"), record("GET", "/vault", **to_login)]
    reported(tmp_path, records, hints=[(encode_json(hint), f"{SITE}/") for hint in hints])
    assert titles(tmp_path) == ["Not crawled", "Session not checked"]
    assert places(tmp_path) == {
        "Refused to this user": ["GET /vault"],
        "Seen only in code": ["GET /api/x"],
        "Linked, but never opened": ["GET /admin"],
    }


def test_an_import_is_reported_with_its_responses(tmp_path):
    request = {"method": "GET", "url": f"{SITE}/a?b=1", "headers": []}
    response = {"status": 200, "headers": [], "content": {"text": "Twelve nets"}}
    (har := tmp_path / "a.har").write_text(
        json.dumps({"log": {"entries": [{"request": request, "response": response}]}})
    )
    gillnet("import", har, "-o", folder := tmp_path / "out")
    gillnet("report", folder)
    assert titles(folder)[0] == "Not crawled"
    (entry,) = report_data(folder)["entries"]
    assert (entry["inputs"], entry["excerpt"]) == ([["query", "b", "1"]], "Twelve nets")


def test_a_form_that_was_accepted_at_another_time_is_not_listed(tmp_path):
    def sent(path, body, status):
        return record("POST", path, body=body, status=status, page=SITE + path, steps=("click 'Save'",))

    records = [sent("/tags", b"tag=a", 302), sent("/tags?o=1", b"tag=a", 200), sent("/keys", b"key=a", 200)]
    gaps = [
        ("form", SITE + path, "click 'Save' was never accepted: Taken") for path in ("/tags?o=1", "/keys")
    ]
    rows = report_tables(reported(tmp_path, records, gaps=gaps))["Forms never accepted"]
    assert rows == [[f"{SITE}/keys", "1", "Click 'Save': “Taken”"]]


@pytest.mark.parametrize("mode", ["smart", "strict"])
def test_a_server_error_is_shown_even_if_the_log_merged_it(tmp_path, mode):
    records = [record("GET", f"/items/{number}", status=500 if number == 3 else 200) for number in range(6)]
    (row,) = report_rows(reported(tmp_path, records, {"rules": {"mode": mode}}))["Server errors"]
    (entry,) = (each for each in report_data(tmp_path)["entries"] if each["id"] == row["request"])
    assert (entry["url"], entry["status"]) == (f"{SITE}/items/3", "500")


def test_many_addresses_fold_into_a_few_areas():
    urls = [f"{SITE}/api/{name}/{number}" for name in "abc" for number in range(99)]
    urls += [f"{SITE}/page-{number}" for number in range(99)]
    found = areas([(url, url[-1]) for url in urls], 4)
    assert [(name.removeprefix(SITE), len(area)) for name, area in found] == [
        (name, 99) for name in ("/api/a…", "/api/b…", "/api/c…", "…")
    ]


def test_the_session_cookie_is_listed_though_no_stored_answer_set_it(tmp_path):
    name = "logged_in_4411def9d576984c8d78"
    session = {"cookies": [{"name": "sid", "value": "1", "httpOnly": True, "sameSite": "Lax"}]}
    home = record("GET", "/", headers=(("Cookie", f"sid=1; {name}=2"),))
    reported(tmp_path, [home], {"session": session, "settings": {"cookie": [f"{name}=2"]}})
    assert [row[:4] for row in report_tables(tmp_path)["Cookies"]] == [
        [name, "unknown", "unknown", "unknown"],
        ["sid", "no", "yes", "Lax"],
    ]


def test_only_what_was_created_is_left_behind(serve, tmp_path):
    forms = [("/search", "q", "Search"), ("/notes", "title", "Create"), ("/vouchers", "voucher", "Create")]
    form = "<form method=post action={}><input name={}><button>{}</button></form>"
    routes = {
        "/": "".join(form.format(*each) for each in forms),
        "/search": "<p>Nothing was found",
        "/notes": lambda _: web.Response(status=303, headers={"Location": "/notes/7"}),
        "/notes/7": lambda _: html(f"<title>{site.got('/notes', 'POST')[0].form['title']}</title>"),
        "/vouchers": REFUSAL,
    }
    site = serve(routes)
    log = crawl(site.url, tmp_path, "--mode", "static")
    assert all(site.got(path, "POST") for path, *_ in forms)
    tables, title = report_tables(tmp_path), site.got("/notes", "POST")[0].form["title"]
    assert [row[:2] for row in tables["Records that the crawl created"]] == [[title, f"{site.url}/notes/7"]]
    assert "Other writes" not in tables
    assert "no such voucher" in tables["Forms never accepted"][0][2]
    assert f"Records left on the target: 1\n  {title} at {site.url}/notes/7\n" in log.summary


def test_a_write_whose_answer_never_came_is_listed_but_a_read_is_not(tmp_path):
    records = [
        record("POST", "/notes", outcome="failed", status=0, rule="blank-form", reason="no answer came"),
        record("GET", "/notes?o=1", risk="delete", rule="remembered", reason="it was held before"),
        record("POST", "/ajax", rule="page-load"),
    ]
    writes = report_tables(reported(tmp_path, records))["Other writes"]
    assert writes == [[f"POST {SITE}/notes", "1", "no answer came"]]
