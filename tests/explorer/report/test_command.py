import shlex
import subprocess

from aiohttp import web

from addon.protocol.records import Record
from addon.storage.regroup import kept, rebuild
from addon.storage.store import Store
from tests.crawling import BIN, crawl, gillnet
from tests.explorer.report.folders import make_folder, record, report_data, report_tables
from tests.sites.server import html

AWS = "AKIA" + "Q7ZK2LM5XV4TB3RW"
GITHUB = "ghp_" + "q7Zk2Lm9Xv4Tb8Rw1Yc6Hn3Jd5Fg0PsAq7Zk"
SECRETS = ("given-cookie", "given-header", "5e55f3a91c07be52", "c5rf77b1d0e9a2")


def test_a_crawl_writes_its_findings_and_none_of_its_secrets(serve, tmp_path):
    home = f"""<script src=/app.js></script><a href=/user/1>1</a><a href=/user/2>2</a><a href=/broken>x</a>
        <form method=post action=/notes><input type=hidden name=csrf value={SECRETS[3]}>
        <input name=title><button>Add</button></form>
        <form method=post action=/search><input name=q><button>Search</button></form>"""
    site = serve(
        {
            "/": lambda _: html(home, headers={"Set-Cookie": f"PHPSESSID={SECRETS[2]}; HttpOnly"}),
            "/app.js": f'/*! jQuery v3.6.1 */ const key = "{AWS}";',
            "/user/1": "<p>Ann",
            "/user/2": f"<p>{GITHUB}",
            "/broken": lambda _: web.Response(status=500, text="SQLSTATE[42000] near x"),
        }
    )
    flags = ("--mode", "static", "--cookie", f"a={SECRETS[0]}", "-H", f"X-Team: {SECRETS[1]}")
    log = crawl(site.url, tmp_path, *flags)
    report, tables = tmp_path / "report.html", report_tables(tmp_path)

    assert [(name, url) for _, name, url, _ in tables["Secrets"]] == [
        ("AWS access key", f"{site.url}/app.js"),
        ("GitHub token", f"{site.url}/user/2"),
    ]
    assert "Seen in responses: 2 possible secrets, 1 error page." in log.summary
    assert ["jQuery", "3.6.1", f"{site.url}/app.js"] in tables["Software"]
    assert [row[:3] for row in tables["Cookies"]] == [["PHPSESSID", "no", "yes"], ["a", "unknown", "unknown"]]
    assert site.got("/search", "POST")
    assert [row[1] for row in tables["Records that the crawl created"]] == [f"{site.url}/notes"]
    assert report_data(tmp_path)["overview"]["parts"][0]["count"] == len(log.entries)
    assert report.stat().st_mode & 0o777 == 0o600
    assert [text for text in (*SECRETS, AWS, GITHUB, str(tmp_path)) if text in report.read_text()] == []

    assert gillnet("report", tmp_path, "--with-secrets").stdout == f"{report}\n"
    assert [text for text in (*SECRETS, AWS) if text in report.read_text()] == list(SECRETS)


def test_the_copied_sqlmap_command_sends_the_request(serve, tmp_path):
    site = serve()
    headers = (("Cookie", "a=1"), ("Content-Type", "application/json"), ("Accept", "image/*,*/*"))
    put = Record(method="PUT", url=f"{site.url}/a?b=1", headers=headers, body=b"""{"c":"it's $(x) *"}""")
    folder = make_folder(tmp_path / "out", [put, record("GET", "/"), record("GET", "/items/7")])
    gillnet("report", folder, "--with-secrets")
    data = report_data(folder)
    for_put, for_home, for_item = (
        shlex.split("--header=".join(data["pieces"][each] for each in entry["sqlmap"]))
        for entry in sorted(data["entries"], key=lambda entry: entry["id"])
    )
    assert for_home == [] and for_item[-1].endswith("/items/7*")

    quick = ["--skip-waf", "--skip-heuristics", "--test-filter=NONE", f"--output-dir={tmp_path}"]
    subprocess.run([BIN / "sqlmap", *for_put[1:], *quick], capture_output=True, timeout=120)
    seen = site.got("/a", "PUT")[0]
    assert (seen.query, seen.headers["Cookie"]) == ({"b": "1"}, "a=1")
    assert seen.body == b"""{"c":"it's $(x) \\u002a"}"""


def test_links_and_domains_come_worst_first(tmp_path):
    links = [
        ("http://a.test/", "/1", "link", "a.test", "403", "blocked"),
        ("http://b.test/", "/1", "link", "b.test", "404", "dead"),
        ("http://c.test/", "/1", "script", "c.test", "no such host", "dead"),
        ("http://c.test/", "/2", "script", "c.test", "no such host", "dead"),
        ("http://d.test/", "/1", "link", "d.test", "200", "ok"),
    ]
    domains = [
        ("b.test", "parked", "link", 1, "", "", ""),
        ("c.test", "unregistered", "script", 9, "", "", ""),
    ]
    gillnet("report", make_folder(tmp_path, [], links=links, domains=domains))
    tables = report_tables(tmp_path)
    assert [row[1] for row in tables["Domains"]] == ["c.test", "b.test"]
    assert [(row[3][7], row[4]) for row in tables["Broken links"]] == [("c", "2"), ("b", "1"), ("a", "1")]


def test_a_folder_without_a_crawl_is_refused(tmp_path):
    done = gillnet("report", tmp_path)
    assert done.returncode == 1 and "holds no capture.db" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_last_grouping_is_used_only_while_it_is_current(tmp_path):
    items = [record("GET", f"/items/{number}") for number in range(3)]
    rebuild(make_folder(tmp_path, items))
    with Store.open(tmp_path) as store:
        assert len(kept(store)) == 1
        make_folder(tmp_path, [*items, record("GET", "/about")])
        assert len(kept(store)) == 2
