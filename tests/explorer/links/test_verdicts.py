import asyncio
from contextlib import closing

import pytest

from addon.protocol.events import Exchange
from addon.storage.store import Store
from explorer.links import classify as signs
from explorer.links.domains import audit_domains
from explorer.links.names import Names
from explorer.links.verdicts import judge
from explorer.settings import Settings
from tests.sites.registries import NameServer, rdap_server, registration


@pytest.mark.parametrize(
    ("outcome", "reason", "verdict"),
    [
        ("failed", "timeout: no answer in 30 seconds", ("error", "timeout")),
        ("failed", "no such host: [Errno -2] Name or service not known", ("dead", "no such host")),
        ("lead", "the address is private or link-local", ("skipped", "the address is private or link-local")),
    ],
)
def test_a_link_that_gave_no_answer(outcome, reason, verdict):
    failure = reason.partition(":")[0] if outcome == "failed" else ""
    assert judge(Exchange(1, "GET", "http://other.test/", outcome, reason, failure=failure))[:2] == verdict


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("404 Not Found\n", True),
        ("Shop - Seite nicht gefunden\nZur Startseite", True),
        ("Fixing 404 errors\nA guide", False),
        ("Room 404\nTwo beds", False),
        ("404 Not Found - HTTP reference\n" + "The status means this. " * 200, False),
    ],
)
def test_only_an_error_page_is_a_soft_404_by_its_title(text, missing):
    assert signs.is_titled_not_found(text) == missing


@pytest.mark.parametrize(
    ("status", "path", "verdict"), [("parked", "/dns.json", "parked"), ("no such host", "/gone", "unknown")]
)
def test_a_parked_page_counts_and_a_missing_list_of_registries_proves_nothing(
    tmp_path, status, path, verdict
):
    url = "http://www.sale.test/"
    with (
        Store.open(tmp_path) as store,
        closing(NameServer({})) as names,
        closing(rdap_server({"sale.test": registration()})) as registry,
    ):
        row = (url, "http://site.test/", "link", "sale.test", status, "dead", url)
        store.db.execute("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        settings = Settings(rdap_bootstrap=registry.url + path)
        asyncio.run(audit_domains(store, settings, Names(names.address), set()))
        assert store.db.execute("SELECT domain, verdict FROM domains").fetchall() == [("sale.test", verdict)]
