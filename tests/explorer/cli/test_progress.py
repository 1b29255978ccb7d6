import asyncio
import os
import pty
import re
import subprocess
from contextlib import suppress

from addon.protocol.events import Exchange
from addon.protocol.records import Counts
from explorer.cli.progress import FindRate, plain_line
from explorer.frontier.progress import Progress
from tests.crawling import GILLNET
from tests.sites.server import html


def test_a_terminal_shows_finds_tabs_and_the_session(serve, tmp_path):
    def home(request):
        if request.cookies.get("sid") != "ann":
            return html("<form method=post><input name=user><input type=password name=pass>", status=401)
        return html("<h1>Ann</h1><a href='/[red]?token=f3a91c07be52d846'>Orders</a>")

    async def slow(_):
        await asyncio.sleep(2)
        return html("")

    site = serve({"/": home, "/[red]": "<script>fetch('/sl' + 'ow')</script>", "/slow": slow})
    ours, theirs = pty.openpty()
    command = [GILLNET, "crawl", site.url, "-o", tmp_path, "--cookie", "sid=ann", "--max-time", "100"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    shown = b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment) as process:
        os.close(theirs)
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(65536):
                shown += chunk
    text = re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode())
    assert process.returncode == 0, text
    route = r"/(\[|%5B)red(\]|%5D)"
    for line in (r"session +logged in", r"finds +\d+ new in", rf"200  GET {route}", rf"tabs +\d+ s {route}"):
        assert re.search(line, text), line
    assert "f3a91c07be52d846" not in text


def test_the_plain_line_says_when_finds_have_stopped():
    progress, rate = Progress(counts=Counts(kept=2, risky=1, held=1)), FindRate()
    progress.note_event(Exchange(1, "DELETE", "http://a.test/items/7", "held", novel=True), None)
    progress.note_event(Exchange(1, "GET", "http://a.test/", "delivered"), None)
    line = plain_line(progress, rate.look(progress))
    assert line.endswith("session: not logged in; 3 new in the last 10 s; newest: held DELETE /items/{int}")
    progress.started -= 600
    assert re.fullmatch(r"nothing new for 6\d\d s", rate.look(progress))
