"""One bad page or control costs seconds, and its neighbours are still tried."""

import asyncio

import pytest
from aiohttp import web

from tests.sites.cases import crawl_cases

TROUBLE = {
    "loop": "<button onclick='for (;;);'>Spin</button>",
    "alerts": "<button onclick='for (let i = 0; i < 5000; i++) alert(i)'>Nag</button>",
    "popups": "<button onclick=\"for (let i = 0; i < 500; i++) window.open('/popup')\">Storm</button>",
    "endless": "<button onclick=\"fetch(at('stream')).then((answer) => answer.text())\">Read</button>",
    "redirects": "<a href=/round>Round</a><iframe src=/round></iframe>",
    "unload": "<script>onbeforeunload = () => 'Stay'</script><form method=post action=/add><button>Add</button></form>",
    "blanked": "<button onclick=\"document.write('<p>Gone')\">Write</button>",
    "builtins": """<script>Array.prototype.map = Array.prototype.filter = Array.from = Object.keys = () => { throw 1 };
        JSON.stringify = Element.prototype.getAttribute = Element.prototype.querySelectorAll = () => null;
        window.Map = window.Set = window.Promise = window.MutationObserver = window.setTimeout = undefined</script>""",
    "restless": """<p id=it></p><script>const spin = () => { $id('it').textContent = Math.random(); requestAnimationFrame(spin) };
        spin(); const { port1, port2 } = new MessageChannel(); (port1.onmessage = () => port2.postMessage(0))()</script>""",
    "growing": "<script>setInterval(() => show('<p><button onclick=void(0)>Again</button>'), 20)</script>",
    "reloads": "<button onclick=location.reload()>Again</button><button onclick=history.back()>Undo</button>",
}
CASES = {
    name: f"{markup}<button onclick=\"got('{name}')\">Neighbour</button>" for name, markup in TROUBLE.items()
}


async def stream(request):
    response = web.StreamResponse(headers={"Content-Type": "text/plain"})
    await response.prepare(request)
    while True:
        await response.write(b"x" * 1000)
        await asyncio.sleep(0.02)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    routes = {
        "/got/stream": stream,
        "/round": lambda _: web.Response(status=302, headers={"Location": "/round"}),
    }
    return crawl_cases(CASES, tmp_path_factory.mktemp("hostile"), routes)


@pytest.mark.parametrize("name", CASES)
def test_the_neighbour_is_still_pressed(crawled, name):
    assert crawled[0].got(f"/got/{name}")


def test_the_crawl_ends_by_itself_and_names_the_control_that_hung(crawled):
    log = crawled[1]
    assert "nothing was left" in log.summary
    assert any("Spin" in detail for (detail,) in log.query("SELECT detail FROM gaps WHERE kind = 'control'"))
