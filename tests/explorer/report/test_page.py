"""The report in a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from addon.formats import raw_request
from addon.protocol.cause import Cause, Control
from dedup.multipart import encode_multipart
from explorer.system.browser_install import find_browser
from tests.explorer.report.folders import SITE, record, reported

LIST = "#tab=requests&sort=route"
HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>'\"{policy}<!-- scripts -->"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser())


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, which must raise no error, open no dialog and ask for nothing."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, trouble = context.new_page(), []
    for event in ("pageerror", "dialog"):
        page.on(event, lambda what: trouble.append(what))
    page.on("request", lambda request: "/report.html" in request.url or trouble.append(request))

    def show(records, meta=None, view="", **tables):
        page.goto((reported(tmp_path, records, meta, **tables) / "report.html").as_uri() + view)
        return page

    yield show
    context.close()
    assert trouble == []


def shop():
    answer = {"content_type": "text/html", "response_body": b"<nav>Menu</nav><p>No nets <b>here</b>"}
    moved = {"status": 302, "response_headers": (("Location", "/notes/9"),)}
    return [
        record("GET", "/", headers=(("Cookie", "sid=1"),)),
        record("DELETE", "/api/items/7", outcome="held", risk="delete", reason="the method is DELETE"),
        record("POST", "/api/notes", body=b"text=herring", page=SITE + "/", steps=("click 'Add'",), **moved),
        record("GET", "/search?q=net", status=500, **answer),
    ]


def routes(page):
    return page.locator("#list .route .code")


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def test_the_targets_text_stays_text(show):
    text = HOSTILE + "\u202e"
    headers = (("Server", text), ("Set-Cookie", f"{text}=1"), ("Referrer-Policy", text))
    hostile = record(
        "POST", f"/{text}?{text}=1", headers=headers, response_headers=headers, body=text.encode()
    )
    hostile.steps, hostile.page, hostile.content_type = (f"click {text}",), text, "text/html"
    hostile.outcome, hostile.risk, hostile.reason = "held", "edit", text
    page = show(
        [hostile, record("GET", "/", status=500, response_body=text.encode(), content_type="text/plain")],
        {"settings": {"urls": [text]}, "ending": {"reason": text, "seconds": 1}},
        gaps=[("form", text, text)],
        leads=[("data", "GET", text, text)],
        pages=[(text, "phrase", text)],
        findings=[("error", "PHP error", text, "1", text)],
        links=[(text, text, "link", text, text, "dead")],
        domains=[(text, "parked", "link", 1, text, text, text)],
    )
    tabs = page.get_by_role("tab").filter(has_not_text="Left behind").all()
    assert len(tabs) == 9
    for each in tabs:
        each.click()
        expect(each).to_have_attribute("aria-selected", "true")  # the last tab showed that text too
        expect(page.get_by_role("tabpanel")).to_contain_text(HOSTILE + "\\u202e", use_inner_text=True)
        for row in page.locator(".opens:visible").all():
            row.locator("td").first.click()
            expect(page.locator("#detail")).to_contain_text("alert(1)")
            assert page.locator("img, a:not([href^='#tab=']), [onerror]").count() == 0
    assert page.locator("script").count() == 2


def test_the_policy_forbids_markup_and_the_network(show):
    page = show([], view="#tab=nonsense&request=<b>&row=-1")
    expect(page.locator("#detail")).to_have_text("This report does not hold what the address names.")
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")
    assert page.evaluate("fetch('data:,a').then(() => 'fetched', () => 'refused')") == "refused"


def test_the_first_screen_leads_to_each_answer(show):
    page = show(shop())
    for each in (
        *page.locator("#statements h2").all(),
        *page.locator("#answers a").all(),
        page.locator("#total"),
    ):
        expect(each).to_be_in_viewport()
    expect(page.locator("#answers a")).to_have_count(5)
    page.get_by_role("link", name="What should I scan?").click()
    expect(routes(page)).to_have_text(["/search?q={value}", "/api/notes", "/"])


def test_a_request_shows_its_response_and_what_a_copy_lacks(show):
    link = Cause("link", control=Control("Our prices\nA tooltip", element="link"))
    page = show([*shop(), record("GET", "/prices", cause="link", page=f"{SITE}/", evidence=link)], view=LIST)
    detail = page.locator("#detail")
    for route, *texts in (
        ("/api/notes", "302 Found", "Location: /notes/9", "formtextherring"),
        ("/search?q={value}", "500 Internal Server Error", "without its menusNo nets here"),
        ("/prices", "Follow the link 'Our prices'"),
        ("/api/items/{int}", "Held as delete, because the method", "--allow 'route:DELETE /api/items/{id}'"),
        ("/", "lack the secrets", "--with-secrets"),
    ):
        page.locator("#list").get_by_text(route, exact=True).click()
        for text in texts:
            expect(detail).to_contain_text(text)


def test_findings_come_worst_first_and_open_on_their_evidence(show):
    trace = b"x" * 9000 + b" <p>near 'nets': SQLSTATE[42000] in the order query"
    addresses = [("data", "Email address", f"a•••@{n}.org", str(n), f"{SITE}/licence") for n in range(26)]
    error = ("error", "SQL error", "SQLSTATE[42000]", "e", f"{SITE}/find")
    records = [*shop(), record("GET", "/find", response_body=trace)]
    page = show(records, view="#tab=findings", findings=[*addresses, error])
    titles = ["Errors and debug pages1", "Server errors1", "Personal data1", "Active checks2"]
    expect(page.locator("#list h2")).to_have_text(titles)
    page.get_by_role("cell", name="SQL error").click()
    expect(page.locator(".evidence")).to_contain_text("near 'nets': SQLSTATE[42000] in the order query")
    page.get_by_role("cell", name="Email address").click()
    expect(page.locator("#detail li")).to_have_count(26)
    tab(page, "Held")
    page.get_by_role("cell", name="delete", exact=True).click()
    expect(page.locator("#detail")).to_contain_text("DELETE /api/items/7 HTTP/1.1")


def test_a_binary_request_is_saved_byte_for_byte(show):
    content_type, body = encode_multipart([("file", bytes(range(256)), "a.png", "image/png")])
    upload = record("POST", "/upload", headers=(("Content-Type", content_type),), body=body)
    page = show([upload], view="#request=1")
    expect(page.get_by_role("button", name="Copy raw")).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save raw").click()
    assert download.value.path().read_bytes() == raw_request(upload.request)


def test_the_address_holds_the_view(show):
    page = show(shop(), view=LIST)
    everything = ["/", "/api/items/{int}", "/api/notes", "/search?q={value}"]
    page.get_by_role("tree").get_by_text("/api", exact=True).click()
    page.get_by_label("Status").select_option("3xx")
    page.get_by_label("Search").press_sequentially("herr")
    routes(page).click()
    page.reload()
    expect(routes(page)).to_have_text(["/api/notes"])
    expect(page.locator("#detail h2")).to_contain_text("/api/notes")
    expect(page.get_by_label("Search")).to_have_value("herr")
    expect(page.locator("#tree [aria-selected] > div")).to_have_text("/api2")
    page.go_back()
    expect(page.locator("#pane")).to_be_hidden()
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("")
    page.go_back()
    expect(page.get_by_label("Status")).to_have_value("")
    expect(routes(page)).to_have_text(everything[1:3])
    page.get_by_role("button", name="Clear").click()
    expect(routes(page)).to_have_count(4)


def test_all_by_keyboard(show):
    page = show(shop())

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("/", *"HERRING", "Enter")
    expect(routes(page)).to_have_text(["/api/notes"])
    expect(page.locator("#detail li")).to_have_text([f"Open {SITE}/", "Click 'Add'"])
    press("Tab", "Tab", "Tab", "Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_focused()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("curl ") and copied.endswith("--data-raw text=herring")
    press("Escape")
    expect(page.locator(".opens")).to_be_focused()
    page.get_by_role("tab", name="Requests").press("ArrowRight")
    expect(page.get_by_role("tabpanel", name="Visit yourself")).to_be_visible()


def test_long_lists_are_built_in_part_and_searched_alike(show):
    held = {"outcome": "held", "risk": "delete", "status": 0}
    records = [record("DELETE", f"/shelf-{number:04}.php", **held) for number in range(2000)]
    page = show(records, {"rules": {"mode": "exact"}}, LIST)
    assert page.locator("*").count() < 3000
    scrolled = "document.getElementById('list').scrollTop"
    page.locator(".opens").last.scroll_into_view_if_needed()
    before = page.evaluate(scrolled)
    tab(page, "Held")
    expect(page.get_by_role("table", name="Held as harmful")).to_be_visible()
    assert page.evaluate(scrolled) == 0
    page.go_back()
    expect(routes(page).first).to_be_attached()
    assert page.evaluate(scrolled) == before > 0
    for name in ("Held", "Requests"):
        tab(page, name)
        expect(page.get_by_role("tabpanel", name=name)).to_be_visible()
        page.get_by_label("Search").fill("1999.PHP  delete")
        expect(page.locator("#list tbody tr")).to_have_count(1)


@pytest.mark.parametrize("width", [800, 360])
def test_dark_and_narrow(show, width):
    long = [record("GET", f"/{'long' * 50}/{end}/{'long' * 50}") for end in ("first", "second")]
    page = show([*shop(), *long])
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.get_by_role("button", name="Light or dark").click()
    assert page.evaluate(background) == light
    page.set_viewport_size({"width": width, "height": 700})
    for each in page.get_by_role("tab").all():
        each.click()
        assert page.evaluate("document.documentElement.scrollWidth") == width
    tab(page, "Requests")
    route = routes(page).filter(has_text="second")
    assert route.evaluate("(text) => text.getBoundingClientRect().right") < width
    route.click()
    expect(page.get_by_role("button", name="Copy as curl")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Close").click()
    expect(route).to_be_in_viewport()
