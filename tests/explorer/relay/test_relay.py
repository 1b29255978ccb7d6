"""The relay as a scanner meets it."""

import http.client
import os
import re
import secrets
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from addon.storage.store import Store
from explorer.relay.relay import as_logged
from tests.addon.rig import site_certificate
from tests.crawling import GILLNET, crawl, gillnet
from tests.sites.members import Members


@contextmanager
def relay(folder, *flags):
    command = [GILLNET, "relay", folder, "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            opening = "".join(process.stdout.readline() for _ in range(3))
            assert "The session works" in opening, opening
            process.port = int(re.search(r":(\d+)\. Ctrl", opening)[1])
            process.ca_file = re.search(r"trust (.*)\.", opening)[1]
            yield process
        finally:
            process.terminate()
            process.said = process.communicate()[0]


def logged(folder):
    with Store.open(folder) as store:
        return {
            "/" + each.url.split("/", 3)[3].partition("?")[0]: as_logged(each) for each in store.records()
        }


def send(proxy, request, old="", new="", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", proxy.port)) as connection:
        body = request.body.replace(old.encode(), new.encode()) or None
        own = {name.title(): value for name, value in request.headers}
        connection.request(request.method, request.url.replace(old, new), body, own | headers)
        response = connection.getresponse()
        return response.status, response.getheader("Gillnet-Relay"), response.read().decode()


def curl(proxy, url, *flags, **options):
    command = ["curl", "-s", "--noproxy", "", "-x", f"127.0.0.1:{proxy.port}", *flags, url]
    return subprocess.run(command, capture_output=True, text=True, **options).stdout


def test_short_sessions_and_one_time_tokens_do_not_show(ledger):
    ledger.lifetime, requests = 30, logged(ledger.folder)
    paths = ["/lookup", "/reports/search", "/find", "/api/query", "/search"] * 12
    with relay(ledger.folder) as proxy, ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda path: send(proxy, requests[path]), paths))
    assert [(status, "In stock" in text) for status, _, text in answers] == [(200, True)] * len(paths)
    assert len(ledger.sessions) > 2 and not ledger.refused


def test_what_the_scanner_changes_stays_and_what_is_risky_is_held(ledger, serve):
    requests, elsewhere = logged(ledger.folder), serve()
    with relay(ledger.folder) as proxy:
        payload = "%27%20or%2f**%2F1=1--+%zz"
        send(proxy, requests["/lookup"], "pen", payload)
        assert ledger.site.got("/lookup")[-1].target == f"/lookup?name={payload}&lang=en"

        assert send(proxy, requests["/api/query"], **{"X-Csrf-Token": "forged1"})[:2] == (403, None)
        assert ledger.site.got("/api/query")[-1].headers["X-CSRF-Token"] == "forged1"
        for cookie in ("sid=forged", ""):
            assert send(proxy, requests["/item"], Cookie=cookie)[:2] == (302, None)
        assert len(ledger.sessions) == 1, "a refusal that the scanner asked for is no lost session"
        ledger.sessions.clear()
        assert send(proxy, requests["/item"])[0] == 200, "nor does it hide a later one"

        assert "In stock: pen" in curl(proxy, f"{ledger.url}/item?id=1")
        for path in ("/notes/1/edit", "/logout", "/items/1/delete"):
            assert send(proxy, requests[path])[:2] == (403, "held") and not ledger.site.got(path)
        assert "held as delete" in curl(proxy, f"{ledger.url}/item?id=1&action=delete")
        assert "out of scope" in curl(proxy, elsewhere.url) and not elsewhere.seen
        assert "This is a proxy" in curl(proxy, f"http://127.0.0.1:{proxy.port}/", "--noproxy", "*")
        if os.geteuid() == 0:
            assert "Only the user" in curl(proxy, f"{ledger.url}/item?id=1", user=65534)

        ledger.sessions.clear()
        ledger.closed = True
        assert [send(proxy, requests["/item"])[:2] for _ in range(2)] == [(502, "no-session")] * 2
    assert "Cannot get a session" in proxy.said and "--risky edit" in proxy.said


def test_a_read_reuses_its_token_only_where_the_server_accepts_that(serve, tmp_path):
    tokens = set()

    def home(request):
        links = ""
        for path in ("/once", "/often"):
            tokens.add(token := secrets.token_hex(8))
            hidden = f"<input type=hidden name=csrf_token value={token}>"
            links += f"<form role=search action={path}>{hidden}<input type=search name=q></form>"
        return links if request.cookies else "<p>Welcome, stranger"

    def once(request):
        is_valid = (token := request.query["csrf_token"]) in tokens
        tokens.discard(token)
        return "<p>In stock" if is_valid else "<p>Try again"

    site = serve({"/": home, "/once": once, "/often": "<p>In stock"})
    requests = logged(crawl(site.url, tmp_path, "--mode", "static", "--cookie", "sid=1").folder)
    with relay(tmp_path) as proxy:
        assert {send(proxy, requests["/once"])[2] for _ in range(5)} == {"<p>In stock"}
        send(proxy, requests["/often"])
        site.seen.clear()
        assert {send(proxy, requests["/often"])[2] for _ in range(5)} == {"<p>In stock"}
        assert len(site.got("/")) < 2


def test_a_given_cookie_over_https_until_it_expires(serve, tmp_path):
    members = Members(serve, refusal="form", tls=site_certificate(tmp_path)[0])
    flags = ("-k", "--mode", "static", "--cookie", f"sid={members.open_session()}", "--exclude", "login")
    folder = crawl(f"{members.url}/desk", tmp_path / "out", *flags).folder
    with relay(folder) as proxy:
        assert "/wiki/history" in curl(proxy, f"{members.url}/wiki/history", "--cacert", proxy.ca_file)
        members.sessions.clear()
        assert "The session was lost" in curl(proxy, f"{members.url}/wiki/history", "-k")
    done = gillnet("relay", folder, "--port", 0)
    assert done.returncode == 1 and "The session has expired" in done.stderr


def test_a_replay_as_another_user_sends_nothing_of_the_first(ledger):
    with Store.open(ledger.folder) as store:
        ledger.sessions |= {each["value"]: 10**9 for each in store.get("session")["cookies"]}
    done = gillnet(
        "replay", ledger.folder, "--username", "bob", "--password", "bob-secret", "--match", "/item"
    )
    assert "Replayed: 1. Answered as before: 1." in done.stdout, done.stderr
    assert "sid=bob." in ledger.site.got("/item")[-1].headers["Cookie"]
    assert not any("sid=ann." in seen.headers.get("Cookie", "") for seen in ledger.site.seen)
