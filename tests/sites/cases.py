"""A site of small cases, one a page, that a single crawl covers."""

from tests.crawling import crawl
from tests.sites.server import Site

# Paths are put together as the page runs, so that only the browser can find them.
HELPERS = """
const at = (name) => ["", "got", name].join("/");
const got = (name) => fetch(at(name));
const trusted = (name) => (event) => event.isTrusted && got(name);
const $id = (id) => document.getElementById(id);
const show = (markup, parent = document.body) => parent.insertAdjacentHTML("beforeend", markup);
const link = (name, parent) => show(`<a href="${at(name)}">${name}</a>`, parent);
"""


def page(body):
    return f"<!doctype html><meta charset=utf-8><script src=/helpers.js></script><body>{body}"


def case_site(cases, routes=None):
    pages = {f"/{name}": page(body) for name, body in cases.items()}
    return Site({**pages, "/helpers.js": HELPERS, **(routes or {})})


def crawl_cases(cases, folder, routes=None, flags=()):
    """Returns the site, already stopped, and the log. One start page links the cases, as on a real site."""
    index = "".join(f"<a href='/{name}'>Page</a>" for name in cases)
    site = case_site(cases, {"/cases": index, **(routes or {})})
    try:
        log = crawl(f"{site.url}/cases", folder, "--rate", 0, *flags)
        # Of a case that was passed over, "it was never sent" would prove nothing.
        assert not [name for name in cases if not site.got(f"/{name}")]
        return site, log
    finally:
        site.close()
