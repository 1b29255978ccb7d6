"""A real application, crawled with its session cookie."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen

from tests.bench.processes import serving
from tests.bench.targets.sqlite import rows as sqlite_rows
from tests.crawling import crawl

PROJECT = "tests.bench.targets.django_site"
SIGN_IN = f"""
import {PROJECT}.seed
from django.contrib.auth.models import User
from django.test import Client
client = Client()
client.force_login(User.objects.create_superuser("admin"))
print(client.cookies["sessionid"].value)
"""


def test_lists_searches_adds_and_edits_are_found_and_nothing_changes(tmp_path):
    environment = {
        "DJANGO_SETTINGS_MODULE": f"{PROJECT}.settings",
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }
    options = {"cwd": tmp_path, "env": os.environ | environment}
    django = [sys.executable, "-m", "django"]
    subprocess.run([*django, "migrate", "--run-syncdb", "-v0"], check=True, **options)
    session = subprocess.check_output([*django, "shell", "-v0", "-c", SIGN_IN], text=True, **options).strip()
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    admin, cookie = f"http://127.0.0.1:{port}/admin/", f"sessionid={session}"
    before = sqlite_rows(tmp_path / "db.sqlite3")

    with serving(
        [*django, "runserver", "--noreload", "--insecure", str(port)], port, tmp_path / "log", **options
    ):
        log = crawl(admin, tmp_path / "out", "--cookie", cookie, "--exclude", "re:/(order|customer)")
        with urlopen(Request(admin, headers={"Cookie": cookie})) as answer:
            assert answer.url == admin

    after = sqlite_rows(tmp_path / "db.sqlite3")
    for table in before.keys() - {"django_session", "sqlite_sequence"}:
        assert before[table].items() <= after[table].items(), table
    kept, risky = ({line.partition("?")[0] for line in lines} for lines in (log.kept, log.risky))
    products = next(line.split()[1] for line in kept if line.endswith("/product/"))
    assert any(line.startswith(f"GET {products}?") and "q=gillnet" in line for line in log.kept)
    assert f"POST {products}add/" in kept
    assert any(line.startswith(f"POST {products}") and line.endswith("/change/") for line in risky)
    assert "POST /admin/logout/" in log.risky
