"""The report in a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from addon.storage.store import Store
from explorer.report.data import ReportData
from explorer.report.page import write_report
from explorer.system.browser_install import find_browser
from tests.explorer.report.folders import SITE, make_folder, record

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
    page.on("request", lambda request: request.url.endswith("/report.html") or trouble.append(request))

    def show(records, meta=None, **tables):
        with Store.open(make_folder(tmp_path, records, meta, **tables)) as store:
            page.goto(write_report(ReportData.of(store)).as_uri())
        return page

    yield show
    context.close()
    assert trouble == []


def shop():
    return [
        record("GET", "/"),
        record("DELETE", "/api/items/7", outcome="held", risk="delete", reason="the method is DELETE"),
        record("POST", "/api/notes", body=b"text=herring", page=SITE + "/", steps=("click 'Add'",)),
        record("GET", "/search?q=net", status=500),
    ]


def routes(page):
    return page.locator("#rows .row > :nth-child(2)")


def test_the_targets_text_stays_text(show):
    text = HOSTILE + "\u202e"
    headers = (("Server", text), ("Set-Cookie", f"{text}=1"), ("Referrer-Policy", text))
    hostile = record(
        "POST", f"/{text}?{text}=1", headers=headers, response_headers=headers, body=text.encode()
    )
    hostile.steps, hostile.page, hostile.content_type = (text,), text, "text/html"
    hostile.outcome, hostile.risk, hostile.reason = "held", "edit", text
    page = show(
        [hostile],
        {"settings": {"urls": [text]}, "ending": {"reason": text, "seconds": 1}},
        gaps=[("form", text, text)],
        leads=[("data", "GET", text, text)],
        pages=[(text, "phrase", text)],
        findings=[("error", "PHP error", text, "1", text)],
        links=[(text, text, "link", text, text, "dead")],
        domains=[(text, "parked", "link", 1, text, text, text)],
    )
    tabs = page.get_by_role("tab").all()
    assert len(tabs) == 8
    for tab in tabs:
        tab.click()
        expect(page.get_by_role("tabpanel")).to_contain_text(HOSTILE + "\\u202e")
    assert page.locator("img, a, [onerror]").count() == 0
    assert page.locator("script").count() == 2


def test_the_policy_forbids_markup_and_the_network(show):
    page = show([])
    expect(page.locator("#detail")).to_have_text("No request matches.")
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>'")
    assert page.evaluate("fetch('data:,a').then(() => 'fetched', () => 'refused')") == "refused"


def test_filters(show):
    page = show(shop())
    expect(routes(page)).to_have_text(["/", "/api/items/{int}", "/api/notes", "/search?q={value}"])
    page.get_by_label("With parameters").check()
    expect(routes(page)).to_have_count(3)
    page.get_by_label("Status").select_option("held")
    expect(routes(page)).to_have_text(["/api/items/{int}"])
    expect(page.locator("#detail")).to_contain_text("Held (delete), because the method is DELETE.")
    page.get_by_label("Method").select_option("GET")
    expect(page.locator("#matches")).to_have_text("0 of 4")


def test_all_by_keyboard(show):
    page = show(shop())

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "Tab", "Tab", "ArrowDown", "Enter")
    expect(routes(page)).to_have_text(["/api/items/{int}", "/api/notes"])
    press("/", *"HERRING", "Enter")
    expect(routes(page)).to_have_text(["/api/notes"])
    expect(page.locator("#detail li")).to_have_text([f"Open {SITE}/", "click 'Add'"])
    press("Tab", "Tab", "Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_focused()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("curl ") and copied.endswith("--data-raw text=herring")
    page.get_by_role("tab").first.press("ArrowRight")
    expect(page.get_by_role("table", name="Held")).to_be_visible()


def test_only_what_is_in_view_is_built(show):
    records = [record("GET", f"/page-{number:04}.php") for number in range(2000)]
    page = show(
        records, {"rules": {"mode": "exact"}}, gaps=[("page", each.url, "timeout") for each in records]
    )
    page.get_by_role("grid").press("End")
    expect(page.locator("#detail h2")).to_contain_text("/page-1999.php")
    expect(page.locator("#rows [aria-selected=true]")).to_be_in_viewport()
    assert page.locator("*").count() < 1500
    page.get_by_role("tab", name="Not reached").click()
    page.get_by_label("Filter Pages that failed").fill("page-1999")
    expect(page.get_by_role("tabpanel").locator("tbody tr")).to_have_count(1)


def test_dark_and_narrow(show):
    page = show([*shop(), record("GET", "/" + "long" * 200)])
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.get_by_role("button", name="Light or dark").click()
    assert page.evaluate(background) == light
    page.set_viewport_size({"width": 360, "height": 700})
    for tab in page.get_by_role("tab").all():
        tab.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
