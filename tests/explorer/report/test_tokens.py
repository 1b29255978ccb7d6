"""Secrets whose names are in no list."""

import secrets
from base64 import b64encode
from random import Random

import pytest

from explorer.report.tokens import is_generated
from tests.crawling import crawl, gillnet
from tests.explorer.report.folders import make_folder, record

UUID = "3f2b8c1e-9d4a-4e7b-8a55-0c6d1e2f3a4b"
SHORT = "7be52d846e"


def report_of(folder, *records):
    assert gillnet("report", make_folder(folder, records)).returncode == 0
    return (folder / "report.html").read_text()


def page(markup):
    return record("GET", "/", content_type="text/html", response_body=markup.encode())


def test_a_crawls_report_lacks_the_tokens_that_the_server_got(serve, tmp_path):
    long = secrets.token_hex(16)
    form = f"<form action=/find><input type=hidden name=blip value={SHORT}><input name=q><button>Search"
    site = serve({"/": f"<a href='/wiki?page=start&amp;sectok={long}'>Wiki</a>{form}"})
    crawl(site.url, tmp_path, "--writes", "all")
    assert site.got("/wiki")[0].query["sectok"] == long and site.got("/find")[0].query["blip"] == SHORT
    report = (tmp_path / "report.html").read_text()
    assert long not in report and SHORT not in report
    assert "page=start&sectok=REDACTED" in report


def test_a_value_that_came_out_of_sight_is_masked_and_so_are_its_successors(tmp_path):
    report = report_of(
        tmp_path,
        page(f"<input value='{UUID}' name=blip type=HIDDEN><meta name=m content=\"{SHORT}\">"),
        record("POST", "/a", body=f'{{"x": "{UUID}"}}'.encode()),
        record("GET", f"/b?y={SHORT}&m=nextonehas"),
    )
    assert not any(value in report for value in (UUID, SHORT, "nextonehas"))


def test_a_value_that_goes_with_many_routes_is_masked(tmp_path):
    assert SHORT not in report_of(tmp_path, *(record("GET", f"/{name}?z={SHORT}") for name in "abc"))


def test_ids_and_words_stay(tmp_path):
    commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
    query = f"id={UUID}&sha={commit}&do=edit_profile&day=2026-01-31T10:00:00Z&post=my-first-post-of-2026"
    query += "&op=getUserByIdOrName"
    report = report_of(
        tmp_path,
        page(f"<input type=hidden name=id value={UUID}><input type=hidden name=do value=edit_profile>"),
        record("GET", f"/orders/{UUID}/commit/{commit}"),
        *(record("GET", f"/{name}?{query}") for name in "abc"),
    )
    assert query in report


@pytest.mark.parametrize("encode", [bytes.hex, lambda data: b64encode(data).decode()])
def test_most_generated_values_are_known_by_sight(encode):
    random = Random(1)
    assert sum(is_generated(encode(random.randbytes(16))) for _ in range(1000)) >= 960


def test_what_responses_hand_out_is_masked_there_and_wherever_it_recurs(tmp_path):
    shown, key, cookie = secrets.token_hex(20), "q7Zk2Lm9Xv4T/b8Rw1Yc6Hn3+d5Fg0Ps==", "c5rf77b1d0e9"
    answer = f'{{"user": "ann", "token": "{SHORT}", "credentials": {{"a": ["swordfish"]}}}}'.encode()
    headers = (("Set-Cookie", f"s={cookie}; HttpOnly"), ("Location", "/back?access_token=marlin"))
    report = report_of(
        tmp_path,
        record("GET", f"/early?z={SHORT}"),
        page(f"<p>Copy this now: <code>{shown}</code><p>Or {key}<p>{'word ' * 290}{shown[::-1]}"),
        record("GET", "/me", content_type="application/json", response_body=answer, response_headers=headers),
    )
    for secret in (shown, shown[::-1][:8], "q7Zk2Lm9", "d5Fg0Ps", cookie, SHORT, "swordfish", "marlin"):
        assert secret not in report
    assert "Copy this now: REDACTED" in report and "s=REDACTED; HttpOnly" in report
