"""A mistake gets one clear line and a non-zero exit, and nothing is overwritten."""

import os
import socket
import subprocess

import pytest
from aiohttp import web

from addon.storage.store import Store
from tests.addon.exports.samples import awkward, folder_of
from tests.addon.rig import site_certificate
from tests.crawling import GILLNET, Log, crawl, gillnet


@pytest.fixture
def refusal(tmp_path):
    def run(*arguments, **options):
        done = gillnet("crawl", "-o", tmp_path / "out", *arguments, **options)
        assert done.returncode == 1
        (line,) = done.stderr.splitlines()
        return line

    return run


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


@pytest.mark.parametrize("tls", [False, True])
def test_a_url_with_spaces_and_no_scheme_just_works(serve, tmp_path, tls):
    site = serve({"/": "<a href=/next>Next</a>"}, tls=site_certificate(tmp_path)[0] if tls else None)
    log = crawl(f"  127.0.0.1:{site.port} ", tmp_path / "out", "--mode", "static", "-k")
    assert log.find("GET", "/next")[0]["request"]["endpoint"] == f"{site.url}/next"


def test_an_unreachable_target_leaves_the_folder_usable(refusal, closed_port, serve, tmp_path):
    assert "Cannot reach" in refusal(f"http://127.0.0.1:{closed_port}")
    assert "GET /" in crawl(serve().url, tmp_path / "out", "--mode", "static").kept


def test_an_untrusted_certificate_names_the_flag(refusal, serve, tmp_path):
    assert "--insecure" in refusal(serve(tls=site_certificate(tmp_path)[0]).url)


def test_a_redirect_out_of_scope_names_the_scope_to_add(refusal, serve):
    other = serve()
    site = serve({"/": lambda _: web.Response(status=302, headers={"Location": other.url})})
    assert refusal(site.url).endswith(f"--scope 127.0.0.1:{other.port}")
    assert not other.seen


def test_a_start_url_that_the_guard_holds_names_the_flag(refusal, serve):
    assert "--allow" in refusal(serve().url + "/logout")


def test_a_missing_browser(refusal, serve, tmp_path):
    assert "no browser at /nowhere" in refusal(serve().url, "--browser", "/nowhere")
    assert "gillnet setup" in refusal(serve().url, env={"PATH": "", "HOME": str(tmp_path)})


def test_attaching_where_no_addon_runs(refusal, serve, closed_port):
    site = serve()
    assert "No proxy answers" in refusal(site.url, "--attach", f"http://127.0.0.1:{closed_port}")
    assert "not a proxy" in refusal(site.url, "--attach", serve().url)
    assert not site.seen


def test_a_busy_port(serve):
    done = gillnet("demo", "--port", serve().port)
    assert done.returncode == 1
    assert "cannot listen on port" in done.stderr


def test_a_folder_that_cannot_be_written(refusal, serve, tmp_path):
    (tmp_path / "out").write_text("mine")
    assert "Cannot write to" in refusal(serve().url)
    assert (tmp_path / "out").read_text() == "mine"


def test_a_folder_that_holds_another_crawl(refusal, serve, tmp_path):
    site = serve()
    before = crawl(site.url, tmp_path / "out", "--mode", "static").entries
    assert "--resume" in refusal(site.url)
    assert "another site" in refusal(serve().url, "--resume")
    assert Log(tmp_path / "out").entries == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ftp://127.0.0.1/"], "not an http or https URL"),
        ([], "Give a URL"),
        (["127.0.0.1:1", "-H", "no colon"], "--header"),
        (["127.0.0.1:1", "--exclude", "re:("], "re:("),
    ],
)
def test_a_bad_argument_is_named(refusal, arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize("damage", ["page", "row"])
@pytest.mark.parametrize(
    "command", ["export {} -f har", "report {}", "diff {0} {0}", "dedup {}", "import - -o {}"]
)
def test_a_damaged_store_is_named(tmp_path, damage, command):
    database = folder_of(tmp_path / "out", awkward()) / "capture.db"
    if damage == "page":
        content = database.read_bytes()
        database.write_bytes(content[:4096] + b"\xff" * 4096 + content[8192:])
    else:
        with Store.open(database.parent) as store, store.db as db:
            db.execute("UPDATE requests SET headers = '[['")
    done = gillnet(*command.format(database.parent).split(), input="https://shop.test/")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "malformed" in line or "damaged" in line


@pytest.mark.parametrize(
    "command", ["export {} -f urls", "report {}", "diff {0} {0}", "dedup {}/requests.jsonl"]
)
def test_a_full_disk_or_a_closed_pipe_is_named(tmp_path, command):
    folder = folder_of(tmp_path / "out", awkward()[:2])
    reader, closed = os.pipe()
    os.close(reader)
    for output, cause in (
        (os.open("/dev/full", os.O_WRONLY), "No space left on device"),
        (closed, "Broken pipe"),
    ):
        arguments = [GILLNET, *command.format(folder).split()]
        done = subprocess.run(arguments, stdout=output, stderr=subprocess.PIPE, text=True)
        os.close(output)
        assert (done.returncode, done.stderr) == (1, f"gillnet: Cannot write the output: {cause}.\n")
