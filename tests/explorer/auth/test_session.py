import asyncio
import base64
import json
import os
from urllib.parse import urlsplit

import pytest
from aiohttp import web

from tests.crawling import crawl, gillnet
from tests.dedup.helpers import names
from tests.sites.members import LOGIN, PASSWORD, SECTIONS, TOPICS, USER, Members

PAGES = {f"/{section}/{topic}" for section in SECTIONS for topic in TOPICS}


def kinds(log):
    return set(log.kept), set(log.risky)  # to the server, the routes of a single-page app are one request


def logged_in(members, folder, *flags):
    return crawl(
        members.url, folder, "--login-url", "/#/login" if members.storage else "/login", *LOGIN, *flags
    )


@pytest.mark.parametrize(
    ("site", "mode"),
    [
        ({"refusal": "redirect"}, "browser"),
        ({"refusal": "form"}, "auto"),
        ({"refusal": "401"}, "static"),
        ({"storage": "sessionStorage"}, "auto"),
    ],
    ids=lambda value: "-".join(value.values()) if isinstance(value, dict) else value,
)
def test_sessions_that_expire_every_30_requests_leave_the_same_log(serve, tmp_path, site, mode):
    steady, expiring = Members(serve, **site), Members(serve, lifetime=30, **site)
    undisturbed = logged_in(steady, tmp_path / "steady", "--mode", mode)
    disturbed = logged_in(expiring, tmp_path / "expiring", "--mode", mode)

    assert {path.removeprefix("/api") for path in steady.served} >= PAGES
    assert steady.logins == 1, "neither the always-401 page nor the link to the login page ends the session"
    assert 1 < expiring.logins < 8
    assert expiring.served == steady.served
    assert kinds(disturbed) == kinds(undisturbed)
    assert not disturbed.query("SELECT * FROM gaps WHERE kind = 'page'")
    if steady.storage:
        assert "/api/unlinked" in steady.served, "the HTTP client has the token too"


def test_wrong_credentials_are_tried_once_and_the_folder_stays_usable(serve, tmp_path):
    members = Members(serve)
    done = gillnet("crawl", members.url, "-o", tmp_path, "--username", USER, "--password", "guess")
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1 and 'the site said "Wrong name or password"' in done.stderr
    assert len(members.site.got("/login", "POST")) == 1

    secrets = {"GILLNET_USERNAME": USER, "GILLNET_PASSWORD": PASSWORD}
    done = gillnet("crawl", members.url, "-o", tmp_path, "--mode", "static", env=os.environ | secrets)
    assert members.served >= PAGES, done.stderr
    assert PASSWORD not in done.stdout + (tmp_path / "report.html").read_text()


def test_an_exported_password_is_sent_only_when_a_login_is_asked_for(serve, tmp_path):
    members = Members(serve)
    exported = os.environ | {"GILLNET_PASSWORD": "of-another-site"}
    done = gillnet("crawl", f"{members.url}/login", "-o", tmp_path, "--mode", "static", env=exported)
    assert done.returncode == 0, done.stderr
    assert not members.site.got("/login", "POST")


def test_a_session_that_cannot_be_renewed_is_reported(serve, tmp_path):
    members = Members(serve, lifetime=15)
    cookie = f"Cookie: theme=dark; sid={members.open_session()}"
    log = crawl(
        f"{members.url}/desk",
        tmp_path,
        "--mode",
        "static",
        "--cookie",
        cookie,
        "--exclude",
        "login",
        status=4,
    )
    assert "the session was lost" in log.summary


@pytest.mark.parametrize("refusal", ["redirect", "public"])
@pytest.mark.parametrize("renewal", ["cookie", "login"])
def test_the_work_that_a_lost_session_spoiled_is_done_again_on_resume(serve, tmp_path, refusal, renewal):
    members = Members(serve, refusal, lifetime=20)
    start, flags = f"{members.url}/desk", ("--mode", "static", "--dedup", "exact", "--hold", "GET *login")
    log = crawl(start, tmp_path, *flags, "--cookie", f"sid={members.open_session()}", status=4)
    assert "Ending: incomplete, because the session was lost" in log.summary and "--cookie" in log.summary
    assert not members.served >= PAGES
    crawl(start, tmp_path, "--resume", status=4)
    members.lifetime = 1000
    login = ("--login-url", "/login", *LOGIN, "--hold", "nothing")
    log = crawl(
        start,
        tmp_path,
        "--resume",
        *(login if renewal == "login" else ("--cookie", f"sid={members.open_session()}")),
    )
    assert members.served >= PAGES and "Ending: complete" in log.summary


def test_a_session_that_quietly_turns_into_a_visitors_is_renewed(serve, tmp_path):
    members = Members(serve, "public", lifetime=40)
    crawl(
        f"{members.url}/desk",
        tmp_path,
        "--login-url",
        "/login",
        *LOGIN,
        "--mode",
        "static",
        "--dedup",
        "exact",
    )
    assert members.served >= PAGES and members.logins > 1


def test_a_cookie_that_was_dead_from_the_start_is_no_complete_crawl(serve, tmp_path):
    log = crawl(f"{Members(serve).url}/desk", tmp_path, "--mode", "static", "--cookie", "sid=old", status=4)
    assert "may have expired" in log.summary


def test_a_rotated_cookie_is_used_and_url_credentials_stay_out_of_sight(serve, tmp_path):
    basic = "Basic " + base64.b64encode(b"ann:s3cr@t").decode()

    trail = ["/", "/hall", "/stairs", "/attic"]
    issued = ["v0"]

    def page(request):
        """Only the latest cookie is good. The HTTP client fetches a page, and a tab asks for its link."""
        if request.headers.get("Authorization") != basic:
            return web.Response(status=401)
        if request.cookies.get("sid") != issued[-1]:
            return web.Response(status=403)
        issued.append(f"v{len(issued)}")
        headers = {"Set-Cookie": f"sid={issued[-1]}; Path=/"}
        if request.path == "/next":
            following = trail[(trail.index(urlsplit(request.headers["Referer"]).path) + 1) % len(trail)]
            return web.Response(text=following[:0:-1], headers=headers)
        script = """<body><script>fetch(atob('L25leHQ=')).then(answer => answer.text()).then(text =>
            document.body.innerHTML = `<a href="${[...text].reverse().join('')}">on</a>`)</script>"""
        return web.Response(text=script, content_type="text/html", headers=headers)

    site = serve(dict.fromkeys([*trail, "/next"], page))
    log = crawl(site.url.replace("//", "//ann:s3cr%40t@"), tmp_path, "-H", "Cookie: sid=v0")
    assert [entry["response"]["status_code"] for entry in log.find("GET", "/attic")] == [200]
    assert "s3cr" not in log.summary + (tmp_path / "report.html").read_text()


def test_a_link_is_followed_with_the_cookie_that_came_with_it(serve, tmp_path):
    trail = [f"/{name}" for name in ("", *SECTIONS, *TOPICS)]

    def page(request):
        step = trail.index(request.path)
        if step and request.cookies.get("sid") != str(step):
            return web.Response(status=403)
        link = f"<a href={trail[(step + 1) % len(trail)]}>on</a>"
        return web.Response(text=link, content_type="text/html", headers={"Set-Cookie": f"sid={step + 1}"})

    site = serve(dict.fromkeys(trail, page))
    crawl(site.url, tmp_path, "--mode", "static")
    assert site.got(trail[-1])


HARMLESS = ("-H", "X-Bug-Bounty: ann", "-H", "User-Agent: Tester/1.0")


def test_a_header_that_is_no_credential_leaves_the_crawl_anonymous(serve, tmp_path):
    members = Members(serve)
    log = crawl(f"{members.url}/desk", tmp_path, "--mode", "static", *HARMLESS)
    assert "Ending: complete" in log.summary and "The site has a login" in log.summary
    assert "given header" not in (tmp_path / "report.html").read_text()

    cookie = ("--cookie", f"sid={members.open_session()}", "--hold", "GET *login")
    crawl(f"{members.url}/desk", tmp_path, "--resume", *cookie)
    assert members.served >= PAGES


def test_a_header_that_is_no_credential_has_no_session_to_lose(serve, tmp_path):
    def closing(request):
        if request.path == "/login":
            return "<p>Who are you?"
        if request.path == "/desk" or site.got("/desk"):
            raise web.HTTPFound("/login")
        return "<a href=/desk>Desk</a>"

    site = serve({"*": closing})
    assert "Ending: complete" in crawl(site.url, tmp_path, "--mode", "static", *HARMLESS).summary


@pytest.mark.parametrize(
    "header", ["Authorization: Bearer old", "PRIVATE-TOKEN: old", "X-Acme: 9f8a7c61d2e54b30a1c7"]
)
def test_a_token_that_was_dead_from_the_start_is_no_complete_crawl(serve, tmp_path, header):
    log = crawl(f"{Members(serve).url}/desk", tmp_path, "--mode", "static", *HARMLESS, "-H", header, status=4)
    assert "may have expired" in log.summary


def test_one_check_of_the_session_answers_many_refusals(serve, tmp_path):
    closed = [f"/api/{name}" for name in names(60)]
    spec = json.dumps({"openapi": "3.0.0", "paths": {path: {"get": {}} for path in closed}})

    async def page(request):
        if request.path in closed or request.cookies.get("sid") != "good":
            return web.Response(status=403)
        await asyncio.sleep(0.05)
        return "<a href=/spec.json>API</a>"

    site = serve({"/spec.json": spec, "*": page})
    log = crawl(site.url, tmp_path, "--mode", "static", "--cookie", "sid=good")
    assert "Ending: complete" in log.summary and all(map(site.got, closed))
    assert len(site.got("/")) < len(closed) / 2
