"""`gillnet serve`, as a caller sees it."""

import asyncio
import hmac
import json
import re
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from aiohttp import web
from openapi_spec_validator import validate

from explorer.service.allowlist import AllowList
from tests.crawling import gillnet
from tests.fleets import Fleet, running_fleet
from tests.sites.server import Site, html
from tests.waiting import until

FEEDS = {
    "application/rss+xml": "<rss version='2.0'><channel><item><title>Café</title></item></channel></rss>",
    "application/atom+xml": "<feed xmlns='http://www.w3.org/2005/Atom'><entry><title>Café</title></entry></feed>",
    "application/xml": "<list><item><title>Café</title></item></list>",
}


def feed(request):
    return web.Response(text=FEEDS[request.query["type"]], content_type=request.query["type"])


class Caller:
    def __init__(self, fleet, site, *flags):
        self.process = fleet.gillnet(
            "serve", "--port", 0, "-o", fleet.folder / "desk", "--scope", site.url, *flags
        )
        self.process.says("Token: ")
        self.url, self.token = re.search(r"on (\S+)\nToken: (\S+)", self.process.output).groups()

    def call(self, path, body=None, token=None):
        data = json.dumps(body).encode() if isinstance(body, dict | list) else body
        headers = {"Authorization": f"Bearer {token or self.token}", "Content-Type": "application/json"}
        try:
            answer = build_opener(ProxyHandler({})).open(Request(self.url + path, data, headers), timeout=60)
        except HTTPError as error:
            answer = error
        with answer:
            return answer.status, json.load(answer)

    def submit(self, url, script=None, **more):
        status, task = self.call("/tasks", {"target_url": url, "inject_js": script, **more})
        assert status == 202, task
        return task["task_id"]

    def show(self, id):
        return self.call(f"/tasks/{id}")[1]

    def outcome(self, id):
        until(lambda: self.show(id)["result"])
        return self.show(id)

    def run(self, url, script=None):
        return self.outcome(self.submit(url, script))["result"]


@pytest.fixture(scope="module")
def site():
    started = Site(
        {
            "/": "<script>fetch('/api/news').then(_=>document.title='Settled')</script>",
            "/member": lambda _: html("<p>Hello", headers={"Set-Cookie": "sid=first-caller"}),
            "/feed": feed,
        }
    )
    yield started
    started.close()


@pytest.fixture(scope="module")
def caller(tmp_path_factory, site):
    with Fleet(tmp_path_factory.mktemp("service")) as processes:
        yield Caller(processes, site, "--tabs", 1)


def lines(result):
    return {
        (each["request"]["method"], each["request"]["endpoint"], each["outcome"])
        for each in result["requests"]
    }


def test_a_script_runs_in_the_settled_page(caller, site):
    task = caller.outcome(caller.submit(site.url, "Promise.resolve({title: document.title})"))
    assert caller.url.startswith("http://127.0.0.1:")
    assert task["status"] == "completed"
    assert (task["result"]["value"], task["result"]["status_code"]) == ({"title": "Settled"}, 200)
    assert lines(task["result"]) == {("GET", site.url + path, "delivered") for path in ("/", "/api/news")}


def test_a_redirect_by_script_is_followed(caller, site):
    site.routes["/old"] = "<script>setTimeout(() => location = '/new', 30)</script>"
    site.routes["/new"] = "<title>New</title><script>setInterval(() => fetch('/poll'), 3000)</script>"
    result = caller.run(f"{site.url}/old", "document.title")
    assert (result["url"], result["value"]) == (f"{site.url}/new", "New")


def test_a_script_that_throws_fails_its_task(caller, site):
    task = caller.outcome(caller.submit(site.url, "throw new Error('no luck')"))
    assert task["status"] == "failed"
    assert "no luck" in task["result"]["error"]


@pytest.mark.parametrize(
    "script",
    [
        "'\\ud800'",
        "'x'.repeat(5e6)",
        "window",
        "[...Array(250)].reduce(inner => [inner], [])",
        "location = '/member'",
    ],
)
def test_no_script_takes_the_service_down(caller, site, script):
    caller.run(site.url, script)
    assert caller.run(site.url, "1")["value"] == 1


def test_the_writes_of_a_script_are_guarded(caller, site):
    result = caller.run(
        site.url, "fetch('/item/7', {method: 'DELETE'}); fetch('/item/7', {method: 'POST'}); 1"
    )
    assert lines(result) >= {(method, f"{site.url}/item/7", "held") for method in ("DELETE", "POST")}
    assert not site.got("/item/7")


def test_tasks_share_nothing(caller, site):
    first = caller.run(
        f"{site.url}/member",
        """localStorage.a = sessionStorage.a = name = 'x';
        fetch('/api/me', {headers: {Authorization: 'Bearer first-caller'}}).then(() => document.cookie)""",
    )
    assert first["value"] == "sid=first-caller"
    second = caller.run(site.url, "[document.cookie, localStorage.length, sessionStorage.length, name]")
    assert second["value"] == ["", 0, 0, ""]
    assert "first-caller" not in json.dumps(second)


@pytest.mark.parametrize("content_type", FEEDS)
def test_xml_is_a_document(caller, site, content_type):
    url = f"{site.url}/feed?type={content_type.replace('+', '%2B')}"
    assert (
        caller.run(url, "document.querySelector(':is(item, entry) > title').textContent")["value"] == "Café"
    )


def test_addresses_off_the_allow_list_are_never_reached(caller, site, serve):
    stranger = serve()
    assert caller.call("/tasks", {"target_url": stranger.url})[0] == 403
    assert caller.call("/tasks", {"target_url": site.url, "post_notify": stranger.url})[0] == 403
    site.routes["/away"] = lambda _: web.Response(status=302, headers={"Location": stranger.url})
    assert "out of scope" in caller.run(f"{site.url}/away", "1")["error"]
    assert not stranger.seen


def test_a_pattern_does_not_open_private_addresses():
    async def resolver(host):
        return ["127.0.0.1"]

    def objection(entry):
        return asyncio.run(AllowList([entry], resolver).objection("https://db.shop.test/"))

    assert "private" in objection("*.shop.test")
    assert not objection(" DB.shop.test ")


def test_the_result_is_posted_signed_and_again_after_a_failure(caller, site):
    site.routes["/hook"] = lambda _: web.Response(status=500 if len(site.got("/hook")) < 2 else 204)
    id = caller.submit(site.url, "6 * 7", post_notify=f"{site.url}/hook")
    until(lambda: caller.show(id)["notification"] == "delivered")
    _, posted = site.got("/hook")
    signed = posted.headers["Gillnet-Timestamp"].encode() + b"." + posted.body
    assert (
        posted.headers["Gillnet-Signature"]
        == "sha256=" + hmac.digest(caller.token.encode(), signed, "sha256").hex()
    )
    assert json.loads(posted.body)["result"]["value"] == 42


def test_repeating_a_task_is_harmless(caller, site):
    task = {"target_url": f"{site.url}/once", "task_id": "once"}
    assert [caller.call("/tasks", task)[0] for _ in range(2)] == [202, 200]
    caller.outcome("once")
    assert caller.call("/tasks", task)[1]["status"] == "completed"
    assert caller.call("/tasks", task | {"inject_js": "1"})[0] == 409
    assert len(site.got("/once")) == 1


def test_bad_requests_get_a_clear_answer(caller, site):
    for body, status, cause in [
        (b"{nope", 400, "JSON"),
        (b"\xff\xfe\xfd", 400, "body"),
        ([], 422, "JSON object"),
        ({}, 422, "target_url"),
        ({"target_url": "ftp://shop.test/"}, 422, "http"),
        ({"target_url": site.url, "script": "1"}, 422, "script"),
        ({"target_url": site.url, "task_id": "a/b"}, 422, "task_id"),
        ({"target_url": site.url, "inject_js": "'\ud800'"}, 422, "inject_js"),
        ({"target_url": site.url, "inject_js": "1" * 300_000}, 413, "KiB"),
    ]:
        answer = caller.call("/tasks", body)
        assert answer[0] == status and cause in answer[1]["detail"], answer
    assert caller.call("/tasks/unknown")[0] == 404
    assert caller.call("/tasks/unknown", token="wrong")[0] == 401
    assert caller.call("/tasks", b"{nope", token="wrong")[0] == 401


def test_the_description_is_valid_openapi(caller):
    description = caller.call("/openapi.json")[1]
    validate(description)
    assert set(description["paths"]) == {"/tasks", "/tasks/{task_id}"}


def test_it_will_not_start_without_an_allow_list(tmp_path):
    assert "--scope" in gillnet("serve", "--port", 0, cwd=tmp_path).stderr


def test_on_a_fleet_tasks_outlast_a_restart_and_an_endless_script_fails_alone(tmp_path, site):
    with running_fleet(tmp_path) as fleet:
        flags = ("--queue", fleet.url, "--max-tasks", 2)
        caller = Caller(fleet, site, *flags)
        endless, following = (
            caller.submit(f"{site.url}/endless", "for (;;);"),
            caller.submit(site.url, "1 + 1"),
        )
        assert caller.call("/tasks", {"target_url": site.url})[0] == 429
        caller.process.stop()
        caller.process.finish()
        assert not fleet.job_keys()

        caller = Caller(fleet, site, *flags)
        assert caller.show(endless)["status"] == "queued"
        fleet.workers(1)
        until(lambda: site.got("/endless"))
        assert [caller.show(id)["status"] for id in (endless, following)] == ["issued", "queued"]
        task = caller.outcome(endless)
        assert task["status"] == "failed" and "did not end within 10 s" in task["result"]["error"]
        assert caller.outcome(following)["result"]["value"] == 2
        assert len(site.got("/endless")) == 1
