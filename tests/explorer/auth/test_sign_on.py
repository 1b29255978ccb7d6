import json

import pytest

from tests.crawling import Log, crawl, gillnet
from tests.sites.members import LOGIN
from tests.sites.sign_on import CALLS, Portal


def assert_crawled(portal, log):
    assert portal.served >= CALLS | {"/api/v2/unlinked"}
    assert log.paths >= CALLS
    assert not [line for line in log.kept if "/id/" in line or "code=" in line]
    assert not portal.provider.got("/id/help") or portal.provider is portal.site
    assert not log.query("SELECT * FROM leads")
    assert not log.query("SELECT * FROM gaps WHERE kind IN ('page', 'view', 'session')")


def state_with(portal, key, folder):
    cookie = {"name": "sso", "value": key, "domain": "127.0.0.2", "path": "/id"}
    (folder / "state.json").write_text(json.dumps({"cookies": [cookie]}))
    return "--storage-state", folder / "state.json"


@pytest.mark.parametrize(
    "site",
    [
        {"mode": "fragment"},
        {"mode": "query", "own_origin": True},
        {"mode": "query", "shared": True},
        {"mode": "form_post"},
        {"mode": "web_message", "own_origin": True},
    ],
    ids=str,
)
def test_an_application_that_signs_on_at_every_load_renders_in_every_tab(serve, tmp_path, site):
    portal = Portal(serve, **site)
    log = crawl(portal.url, tmp_path, *LOGIN, "--writes", "none", "--tabs", 3, "-H", "X-Key: private")
    assert_crawled(portal, log)
    assert portal.logins == 1
    if portal.provider is not portal.site:
        assert not any("X-Key" in seen.headers for seen in portal.provider.seen)
        assert not any("Authorization" in seen.headers for seen in portal.provider.seen)


def test_the_providers_cookie_is_enough(serve, tmp_path):
    other, own = Portal(serve), Portal(serve, "query", own_origin=True)
    state = state_with(other, other.open_session(), tmp_path)
    assert_crawled(other, crawl(other.url, tmp_path / "other", *state, "--cookie", "theme=dark"))
    assert not any("theme" in seen.headers.get("Cookie", "") for seen in other.provider.seen)
    assert_crawled(own, crawl(own.url, tmp_path / "own", "--cookie", f"sso={own.open_session()}"))


@pytest.mark.parametrize("keep", ["", "localStorage", "sessionStorage"])
def test_tokens_expire_and_each_refresh_token_works_once(serve, tmp_path, keep):
    portal = Portal(serve, "query", keep=keep, expiries=(8, 20))
    assert_crawled(portal, crawl(portal.url, tmp_path, *LOGIN, "--tabs", 3))
    assert portal.renewals and not portal.reuses
    assert portal.logins == 1


def test_a_page_that_never_renews_its_token_is_loaded_again(serve, tmp_path):
    portal = Portal(serve, refresh=False, expiries=(12,))
    assert_crawled(portal, crawl(portal.url, tmp_path, *state_with(portal, portal.open_session(), tmp_path)))


def test_a_lost_session_at_the_provider_is_renewed(serve, tmp_path):
    portal = Portal(serve, trips=3)
    assert_crawled(portal, crawl(portal.url, tmp_path, *LOGIN, "--mode", "browser"))
    assert portal.logins > 1


@pytest.mark.parametrize("cookie", [False, True])
def test_views_that_never_render_are_reported(serve, tmp_path, cookie):
    portal = Portal(serve)
    gillnet("crawl", portal.url, "-o", tmp_path, *(state_with(portal, "stale", tmp_path) if cookie else ()))
    assert Log(tmp_path).query("SELECT page FROM gaps WHERE kind = 'view'") == [(f"{portal.url}/",)]
    assert bool(portal.provider.seen) == cookie, "with no session there, the provider is not ours to visit"
    assert all(seen.method == "GET" for seen in portal.provider.seen)
