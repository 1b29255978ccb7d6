import asyncio

import msgspec
import pytest
from playwright.async_api import async_playwright

from explorer.browser.chromium import proxy_settings
from explorer.http.cookie import guess_cookie
from explorer.http.cookies import Cookies
from explorer.system.browser_install import find_browser
from tests.addon.rig import Mitmdump

URL = "http://app.test/"
LATER = "Fri, 01 Jan 2100 00:00:00 GMT"
SET_COOKIES = [
    *("plain=1", "root=1; Path=/", "deep=1; Path=/a/b", "slash=1; Path=/a/", "relative=1; Path=a"),
    *("root=2; Path=/a", "first=1; Path=/", "second=1; Path=/", "first=2; Path=/", "second=1; Path=/"),
    *("secure=1; Secure; Path=/", "hidden=1; httpONLY; Path=/", "strict=1; SameSite=strict; Path=/"),
    *("none=1; SameSite=None; Path=/", "none-secure=1; SameSite=None; Secure", "odd=1; SameSite=odd"),
    *("__Host-a=1; Secure; Path=/", "__Host-b=1; Path=/", "__Host-c=1; Secure", "__host-d=1; Path=/"),
    *("__Host-e=1; Secure; Path=/; Domain=HOST", "__Secure-a=1; Secure", "__Secure-b=1", "=__Host-f"),
    *("__Http-a=1; Secure; HttpOnly", "__Http-b=1; Secure"),
    *("parted=1; Secure; Partitioned; SameSite=None; Path=/", "parted=2; Secure; Path=/", "p=1; Partitioned"),
    *("own=1; Domain=HOST; Path=/", "own=2; Path=/", "dotted=1; Domain=.HOST", "empty=1; Domain="),
    *("parent=1; Domain=PARENT; Path=/", "foreign=1; Domain=other.test", "below=1; Domain=sub.HOST"),
    *("gone=1", "gone=; Max-Age=0", "past=1; Expires=Thu, 01-Jan-70 00:00:01 GMT", "odd-date=1; Expires=0"),
    *(f"later=1; Expires={LATER}", f"age=1; Max-Age=-1; Expires={LATER}", "long=1; Max-Age=9999999999999"),
    *("nameless; Path=/", "=a=b", "blank=", 'quoted="a b,c"', " spaced name = a b ", "utf8=žluť€"),
    *(f"big={'x' * 4094}", f"fits={'x' * 4092}", "tab=a\tb"),
]
HOSTS = [
    *("https://app.example.com", "http://www.example.org", "http://shop.local", "http://intranet"),
    *("http://localhost", "http://app.localhost", "http://127.0.0.1", "http://10.1.2.3", "http://[::1]"),
    *("https://shop.co.uk", "https://ann.github.io"),
]
# Stands in for every host: sets the cookies of a POST, and shows those of a GET.
MIRROR = """
from mitmproxy import http
def request(flow):
    lines = flow.request.content.splitlines()
    headers = [(b"Content-Type", b"text/plain; charset=utf-8"), *((b"Set-Cookie", line) for line in lines)]
    sent = "; ".join(flow.request.headers.get_all("cookie"))
    flow.response = http.Response.make(200, sent.encode(), headers)
"""


@pytest.fixture
def mirror(tmp_path):
    (script := tmp_path / "mirror.py").write_text(MIRROR)
    with Mitmdump(tmp_path, "-s", script, "--set", "connection_strategy=lazy") as proxy:
        yield proxy.url


def lines_for(site):
    host = site.partition("://")[2]
    return [line.replace("HOST", host).replace("PARENT", host.partition(".")[2]) for line in SET_COOKIES]


def urls_near(site):
    scheme, _, host = site.partition("://")
    urls = [f"{site}{path}" for path in ("/", "/a", "/a/b/c", "/ab")]
    urls.append(f"{'http' if scheme == 'https' else 'https'}://{host}:8443/a/")
    return urls + [f"{scheme}://sub.{host}/a/"] * host[-1].isalpha()


def test_the_jar_and_chromium_agree_whichever_was_told(mirror):
    async def sent_by(page, url):
        return await (await page.goto(url)).text()

    async def compare():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(
                executable_path=find_browser(), proxy=proxy_settings(mirror)
            )
            told, taught = [await browser.new_page(ignore_https_errors=True) for _ in range(2)]
            ours, learnt = Cookies(), Cookies()
            await ours.attach(taught.context)
            for site in HOSTS:
                await told.goto(f"{site}/a/set")
                await told.evaluate("body => fetch('', {method: 'POST', body})", "\n".join(lines_for(site)))
                await ours.take(f"{site}/a/set", lines_for(site), sent="")
                await learnt.read_from(told, thorough=False)
                resumed = Cookies()
                resumed.add(msgspec.json.decode(msgspec.json.encode(learnt.state)))
                for url in urls_near(site):
                    expected = (await sent_by(told, url)).split("; ")
                    assert (await ours.header_for(url)).split("; ") == expected, url
                    assert (await resumed.header_for(url)).split("; ") == expected, url
                    assert (await sent_by(taught, url)).split("; ") == expected, url

    asyncio.run(compare())


def header_after(*steps, url=URL, posted_from="", typed=()):
    async def exchange():
        cookies = Cookies()
        cookies.prefer(list(typed))
        for step in steps:
            await cookies.take(*step)
        return await cookies.header_for(url, posted_from)

    return asyncio.run(exchange())


def test_the_answer_to_an_outdated_cookie_does_not_replace_the_new_one():
    steps = (URL, ["sid=first"], ""), (URL, ["sid=second"], "sid=first")
    assert header_after(*steps, (URL, ["sid=anonymous", "a=1"], "sid=first")) == "sid=second; a=1"


def test_a_typed_cookie_gives_way_to_its_renewal_under_a_domain():
    typed = [guess_cookie("sid", "typed", "app.test")]
    assert header_after((URL, ["sid=new; Domain=app.test"], "sid=typed"), typed=typed) == "sid=new"
    assert header_after((URL, ["sid=new; Path=/other"], "sid=typed"), typed=typed) == "sid=typed"


def test_plain_http_cannot_replace_a_secure_cookie():
    secure = "https://app.test/"
    assert header_after((secure, ["sid=1; Secure"], ""), (URL, ["sid=2"], ""), url=secure) == "sid=1"


def test_a_write_from_another_site_goes_without_same_site_cookies():
    step = URL, ["a=1; SameSite=Lax", "b=1; SameSite=Strict", "c=1"], ""
    assert header_after(step, posted_from="http://other.test/") == "c=1"
    assert header_after(step, posted_from="http://www.app.test/") == "a=1; b=1; c=1"


def test_expiry_goes_by_the_servers_clock():
    line = "sid=1; Expires=Sat, 01 Jan 2000 01:00:00 GMT"
    assert header_after((URL, [line], "", "Sat, 01 Jan 2000 00:00:00 GMT")) == "sid=1"


def test_a_host_keeps_a_limited_number_and_its_session_among_them():
    lines = ["sid=1; HttpOnly", *(f"seen{number}=1" for number in range(180))]
    pairs = header_after((URL, lines, "")).split("; ")
    assert (len(pairs), pairs[0], pairs[-1]) == (150, "sid=1", "seen179=1")
