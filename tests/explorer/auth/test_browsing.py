"""Manual browsing, and a crawl that goes on from it."""

import os
import shutil
import signal
import subprocess
from urllib.parse import urlencode

import pytest

from explorer.system.browser_install import find_browser
from tests.addon.rig import DOCUMENT, Mitmdump, begin
from tests.crawling import GILLNET, Log, crawl, gillnet
from tests.sites.members import PASSWORD, USER, Members
from tests.waiting import until

CREDENTIALS = urlencode({"user": USER, "pass": PASSWORD})


def test_a_crawl_goes_on_from_a_browse(serve, tmp_path):
    members = Members(serve, storage="sessionStorage")
    # This page does what the user would.
    members.site.routes["/door"] = f"""<script>fetch('/api/login', {{method: 'POST', body: '{CREDENTIALS}'}})
        .then(answer => answer.json())
        .then(data => {{ sessionStorage.jwt = data.jwt; location = '/' }})</script>"""
    command = [GILLNET, "browse", f"{members.url}/door", "-o", tmp_path, "--browser", find_browser()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as browse:
        try:
            assert f"200 GET {members.url}/api/home\n" in browse.stdout
        finally:
            browse.send_signal(signal.SIGINT)
        assert "gillnet crawl --resume" in browse.stdout.read()
    assert browse.returncode == 0
    assert Log(tmp_path).risky == ["POST /api/login"]

    del members.site.routes["/door"]
    done = gillnet("crawl", "--resume", "-o", tmp_path)
    assert {"/api/wiki/history", "/api/unlinked"} <= members.served, done.stdout + done.stderr
    assert members.logins == 1


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_what_is_typed_goes_to_the_page_and_not_to_the_address_bar(serve, tmp_path):
    site = serve({"/": "<input autofocus oninput=fetch('/typed')><script>fetch('/shown')</script>"})
    screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as server:
        try:
            environment = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
            with subprocess.Popen([GILLNET, "browse", site.url, "-o", tmp_path], env=environment) as browse:
                try:
                    until(lambda: site.got("/shown"), seconds=120)

                    def has_typed():  # with no Enter, which in the address bar would start a search
                        subprocess.run(
                            ["xdotool", "mousemove", "300", "300", "type", "a"], env=environment, check=True
                        )
                        return site.got("/typed")

                    until(has_typed, seconds=30)
                finally:
                    browse.send_signal(signal.SIGINT)
        finally:
            server.terminate()


def test_a_capture_of_one_site_needs_no_url_to_resume(serve, tmp_path):
    site, other = serve({"/start": "<a href=/next>Next</a>"}), serve({"/": "<p>Mail"})

    def open_and_resume(url):
        with Mitmdump(tmp_path) as proxy:
            begin(proxy.url, url, headers=DOCUMENT).getresponse().read()
        return gillnet("crawl", "--resume", "-o", proxy.folder, "--mode", "static")

    open_and_resume(f"{site.url}/start")
    assert site.got("/next")
    shutil.rmtree(tmp_path / "out")
    with Mitmdump(tmp_path) as proxy:
        begin(proxy.url, f"{other.url}/", headers=DOCUMENT).getresponse().read()
    assert "holds several sites" in open_and_resume(f"{site.url}/start").stderr
    assert len(other.seen) == 1


def test_a_crawl_goes_on_from_a_manual_capture(serve, tmp_path):
    members = Members(serve)
    assert "/wiki" not in crawl(members.url, tmp_path / "out", "--mode", "static").paths
    with Mitmdump(tmp_path) as proxy:
        answer = begin(proxy.url, f"{members.url}/login", "POST", CREDENTIALS, DOCUMENT).getresponse()
        headers = DOCUMENT | {"Cookie": answer.getheader("Set-Cookie")}
        for path in ("/desk", "/unlinked"):
            assert begin(proxy.url, members.url + path, headers=headers).getresponse().status == 200
    crawl(members.url, proxy.folder, "--resume", "--exclude", "login")
    assert "/wiki/history" in members.served
    assert len(members.site.got("/unlinked")) > 1
