"""The HTML reader and the in-page agent give the guard the same facts for the same markup."""

from pathlib import Path

import msgspec
import pytest
from playwright.sync_api import sync_playwright
from selectolax.lexbor import LexborHTMLParser

from addon.hints.controls import MarkupReader
from addon.protocol.cause import Cause, Control
from addon.protocol.page_model import Field
from explorer.browser.agent import NAME, agent_script
from explorer.system.browser_install import find_browser
from explorer.tasks.submitting import with_form
from tests.addon.hints.reading import read

CORPUS = Path(__file__).with_name("evidence.html").read_text(encoding="utf-8").strip().split("\n\n")
CONTROLS = "a, button, input:not([type=hidden]), select, textarea, summary, form, [role], [onclick]"


@pytest.fixture(scope="module")
def page():
    # The agent keeps its functions to itself, so the test adds a way in.
    anchor = "const agent = {"
    script = agent_script(passive=True).replace(anchor, f"{anchor} evidenceOf, describeFields, fieldsIn,")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser()).new_page()
        page.add_init_script(script)
        yield page


def show(page, markup):
    page.unroute("**")
    page.route("**", lambda route: route.fulfill(body=markup, content_type="text/html; charset=utf-8"))
    page.goto("http://shop.test/dir/page")


@pytest.mark.parametrize("markup", CORPUS, ids=[each[:40] for each in CORPUS])
def test_both_readers_give_equal_facts(page, markup):
    show(page, markup)
    tree = LexborHTMLParser(markup)
    parsed = list(
        map(MarkupReader(tree).control, {node.mem_id: node for node in tree.css(CONTROLS)}.values())
    )
    live = page.eval_on_selector_all(CONTROLS, f"(all) => all.map((each) => {NAME}.evidenceOf(each))")
    assert parsed and parsed == msgspec.convert(live, list[Control])

    live = page.eval_on_selector_all(
        "form", f"(all) => all.map((each) => {NAME}.describeFields({NAME}.fieldsIn(each)))"
    )
    forms = [with_form(Cause(), fields) for fields in msgspec.convert(live, list[list[Field]])]
    assert forms == [with_form(Cause(), form.fields) for form in read(markup).forms]
