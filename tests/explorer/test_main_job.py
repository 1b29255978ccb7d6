"""From a URL to a log that sqlmap reads, with the real browser, proxy and sqlmap."""

import re
import stat
import subprocess

import pytest

from explorer.demo.shop import open_shop
from tests.addon.rig import Mitmdump, send, site_certificate
from tests.crawling import BIN, Log, crawl, gillnet

SHOP_REQUESTS = {
    "a plain link": ("GET", "/catalogue"),
    "a link made by script": ("GET", "/offers"),
    "a form written by document.write": ("POST", "/feedback"),
    "an XHR on load": ("GET", "/api/stock"),
    "a link after a click": ("GET", "/shipping"),
    "a JSON body": ("POST", "/api/reviews"),
    "a plain form": ("POST", "/newsletter"),
    "a search": ("GET", "/search"),
}


def sqlmap(log, home, *options):
    command = [BIN / "sqlmap", "-l", log.folder / "requests.xml", "--batch", "--skip-waf", *options]
    return subprocess.run([*command, f"--output-dir={home}"], capture_output=True, text=True).stdout


@pytest.fixture(scope="module", params=["http", "https"])
def shop(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("shop")
    tls, authority = site_certificate(home) if request.param == "https" else (None, "")
    with open_shop(tls=tls) as url:
        yield crawl(url, home / "out", "--ca-file", authority)


@pytest.mark.parametrize("what", SHOP_REQUESTS)
def test_each_hidden_request_is_in_the_log_once(shop, what):
    (entry,) = shop.find(*SHOP_REQUESTS[what])
    assert entry in shop.entries
    assert entry["response"]["status_code"] == 200


def test_the_written_inputs_are_in_the_multipart_body(shop):
    assert 'name="comment"' in shop.find("POST", "/feedback")[0]["request"]["raw"]


def test_forty_products_are_one_request(shop):
    assert len(shop.find("GET", "/product")) == 1


def test_deleting_and_signing_out_are_held_and_summed_up(shop):
    assert {re.sub(r"\d+", "N", line) for line in shop.risky} == {
        "GET /sign-out",
        "DELETE /api/products/N",
        "POST /api/basket",
    }
    assert "nothing was left to try" in shop.summary
    assert "1 delete" in shop.summary
    assert f"gillnet scan {shop.folder}" in shop.summary
    assert stat.S_IMODE(shop.folder.stat().st_mode) == 0o700


def test_sqlmap_reads_every_request_with_a_parameter(shop, tmp_path):
    output = sqlmap(shop, tmp_path, "--answers=test this URL=n")
    requests = [entry["request"] for entry in shop.entries]
    wanted = [each["endpoint"] for each in requests if each["method"] == "POST" or "?" in each["endpoint"]]
    assert len(wanted) == 8
    assert re.findall(r"\] URL:\n\w+ (.*)", output) == wanted, output
    assert output.count("\nPOST data: ") == 3
    assert "footer=%3D%3D" in output


def test_sqlmap_finds_the_one_planted_injection(shop, tmp_path):
    output = sqlmap(shop, tmp_path, "--technique=B", "--dbms=sqlite", "--answers=skip further=n,exploit=n")
    assert re.findall(r"^Parameter: (.*)", output, re.MULTILINE) == ["id (GET)"], output


def test_the_demo_says_where_the_results_are(tmp_path):
    done = gillnet("demo", "-o", tmp_path / "out")
    assert done.returncode == 0
    assert str(tmp_path / "out") in done.stdout
    assert "POST /feedback" in Log(tmp_path / "out").kept


def test_an_attached_crawl_shares_the_log_and_only_its_own_deletes_are_held(serve, tmp_path):
    site = serve(
        {"/": "<button onclick=\"fetch('/notes/' + 1, {method: 'DELETE'})\">Go</button><a href=/a>A</a>"}
    )
    with Mitmdump(tmp_path) as mitmdump:
        send(mitmdump.url, f"{site.url}/manual?x=1")
        done = gillnet("crawl", site.url, "--attach", mitmdump.url, cwd=tmp_path)
        send(mitmdump.url, f"{site.url}/files/2", "DELETE")
    log = Log(mitmdump.folder)
    assert done.returncode == 0, done.stderr
    assert {"GET /manual?x=1", "GET /a"} <= set(log.kept)
    assert {"DELETE /notes/1", "DELETE /files/2"} == set(log.risky)
    assert [seen.path for seen in site.seen if seen.method == "DELETE"] == ["/files/2"]
