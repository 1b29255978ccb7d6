"""The browser's name is the same wherever a site looks."""

import re
import subprocess

from explorer.system.browser_install import find_browser
from tests.crawling import crawl

PAGE = """<script>const brands = navigator.userAgentData.brands.map(each => each.brand);
fetch('/told?' + new URLSearchParams({name: navigator.userAgent, brands}))</script>"""


def test_the_default_name_and_its_hints_are_those_of_the_real_browser(serve, tmp_path):
    site = serve({"/": PAGE})
    crawl(site.url, tmp_path, "--mode", "browser")
    version = re.search(r"(\d+)\.", subprocess.check_output([find_browser(), "--version"], text=True))[1]
    (name,) = {seen.headers["user-agent"] for seen in site.seen}
    assert f" Chrome/{version}." in name
    assert f'"Chromium";v="{version}"' in site.got("/told")[0].headers["sec-ch-ua"]
    assert not [seen for seen in site.seen if "Headless" in f"{seen.target} {seen.headers}"]


def test_a_user_agent_header_is_also_what_scripts_see(serve, tmp_path):
    site = serve({"/": PAGE})
    crawl(site.url, tmp_path, "-H", "user-agent: Tester")
    assert {seen.headers["user-agent"] for seen in site.seen} == {"Tester"}
    assert "/told?name=Tester&brands=" in [seen.target for seen in site.got("/told")]
