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
    """Returns the site, already stopped, and the log. Every case is a start URL, so none is sampled away."""
    site = case_site(cases, routes)
    try:
        first, *others = (f"{site.url}/{name}" for name in cases)
        return site, crawl(first, folder, *others, "--rate", 0, *flags)
    finally:
        site.close()
