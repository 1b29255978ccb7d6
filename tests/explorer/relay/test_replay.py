"""Chaining and replay, with a second real mitmdump in Burp's place."""

import json

from aiohttp import web

from addon.storage.store import Store
from tests.addon.rig import DOCUMENT, Mitmdump, begin, site_certificate
from tests.crawling import Log, crawl, gillnet
from tests.sites.members import LOGIN, Members


def replay(folder, *flags):
    done = gillnet("replay", folder, *flags)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_crawl_and_its_replay_pass_through_the_upstream_proxy(serve, tmp_path):
    tls, _ = site_certificate(tmp_path)
    members, folder = Members(serve, tls=tls), tmp_path / "crawl"
    with Mitmdump(tmp_path, "--ssl-insecure") as upstream:
        chain = ("--proxy", upstream.url, "--ca-file", upstream.ca_file)
        log = crawl(members.url, folder, *LOGIN, *chain)
        assert [path for path, _ in members.notes] == ["/notes/add"]

        members.sessions.clear()
        members.lifetime = 30
        members.site.routes["/wiki/history"] = lambda _: web.Response(status=410)
        summary = replay(folder)
        assert [path for path, _ in members.notes] == ["/notes/add"] * 2, "with a fresh cookie and token"
        assert "/wiki/history: 200 then, 410 now" in summary
        assert "1 edit" in summary
    with Store.open(upstream.folder) as passed:
        assert sum(record.count for record in passed.records()) == len(members.site.seen)
    assert not any("Via" in seen.headers for seen in members.site.seen)

    rows = log.query("SELECT url, matches, headers, body FROM replays")
    rows = {url.removeprefix(members.url): rest for url, *rest in rows}
    assert (rows["/wiki/history"][0], rows["/wiki/summary"][0], rows["/notes/add"][0]) == (0, 1, 1)
    last = members.site.got("/notes/add")[-1]
    assert rows["/notes/add"][2] == last.body
    assert ["Cookie", last.headers["Cookie"]] in json.loads(rows["/notes/add"][1])

    done = gillnet("replay", folder)
    assert done.returncode == 1 and "through --proxy" in done.stderr

    replay(folder, "--proxy", "", "-k", "--risky", "edit", "--writes", "none")
    assert [path for path, _ in members.notes[2:]] == ["/notes/7/edit"]
    assert not members.site.got("/logout")


def test_bodies_keep_their_bytes_and_the_guard_judges_manual_writes(serve, tmp_path):
    site = serve()
    bodies = {
        "/api/search": ("application/json", '{"q":  "żółć 日本"}'.encode()),
        "/files/create": ("application/octet-stream", bytes(range(256))),
        "/users/invite": ("application/json", b'{"email": "bo@example.test"}'),
        "/items/7/delete": ("application/json", b"{}"),
    }
    with Mitmdump(tmp_path) as capture:
        for path, (kind, body) in bodies.items():
            begin(capture.url, site.url + path, "POST", body, {"Content-Type": kind}).getresponse()
        begin(capture.url, f"{site.url}/private", headers=DOCUMENT).getresponse()
    site.seen.clear()
    assert "Not delivered: 2" in replay(capture.folder)
    assert {seen.method for seen in site.seen} == {"GET"}
    site.seen.clear()
    summary = replay(capture.folder, "--exclude", "private", "--risky", "unexplained")
    assert {seen.path: seen.body for seen in site.seen if seen.path != "/"} == {
        path: bodies[path][1] for path in ("/api/search", "/files/create")
    }
    assert "Not delivered: 1" in summary and "1 delete" in summary and "1 admin" in summary
    assert len(Log(capture.folder).kept) == 3, "a replay adds nothing to the log"
