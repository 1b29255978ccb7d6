"""Every way in which a page talks to its server ends in the log."""

import asyncio

import pytest
from aiohttp import web

from tests.sites.cases import HELPERS, crawl_cases
from tests.sites.server import Site

GRAPHQL = "(query) => fetch(at('graphql'), {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify({query})})"

CASES = {
    "xhr": "<script>const x = new XMLHttpRequest(); x.open('POST', at('xhr')); x.send('a=1')</script>",
    "beacon": "<button onclick=\"navigator.sendBeacon(at('beacon'), 'a=1')\">Go</button>",
    "jsonp": "<script>document.head.append(Object.assign(document.createElement('script'), {src: at('jsonp.js?callback=link')}))</script>",
    "stream": "<script>new EventSource(at('events')).addEventListener('news', (e) => link(e.data))</script>",
    "socket": """<button onclick="socket.send(JSON.stringify({type: 'rename', id: 7}))">Go</button><script>
        const socket = new WebSocket(at('ws')); socket.onmessage = (e) => link(e.data);
        socket.onopen = () => socket.send(JSON.stringify({type: 'subscribe', channel: 'news'}))</script>""",
    "worker": "<button onclick=\"new Worker('/worker.js').postMessage('worker')\">Go</button>",
    "service": "<script>navigator.serviceWorker.register('/sw/service.js')</script>",
    "chunk": "<button onclick=\"import(at('chunk.js')).then((chunk) => show(chunk.default))\">Go</button>",
    "polls": """<script>setInterval(() => got('poll'), 200); new WebSocket(at('quiet'));
        (async () => { for (;;) await got('long-poll') })(); link('polls')</script>""",
    "graphql": f"<script>const ask = {GRAPHQL}; ask('{{ books {{ id }} }}'); ask('{{ authors {{ id }} }}')</script>",
}


async def events(request):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    await asyncio.sleep(0.3)
    await response.write(b"event: news\ndata: stream\n\n")
    await asyncio.sleep(100)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    messages = []

    async def socket(request):
        ws = web.WebSocketResponse()
        await ws.prepare(request)
        async for message in ws:
            messages.append(message.data)
            await ws.send_str("socket")
        return ws

    other = Site({"/lib.js": "const fromCdn = () => got('cdn'); fetch(document.currentScript.src + '.json')"})
    cases = {
        **CASES,
        "cdn": f"<script src={other.url}/lib.js></script><button onclick=fromCdn()>Go</button><a href={other.url}/docs>Docs</a>",
        "away": f"<button onclick=\"location = '{other.url}/' + 'away'\">Go</button>",
    }
    routes = {
        "/got/jsonp.js": "link('jsonp')",
        "/got/events": events,
        "/got/ws": socket,
        "/got/quiet": socket,
        "/got/long-poll": lambda _: asyncio.sleep(100),
        "/worker.js": HELPERS + "onmessage = (event) => got(event.data)",
        "/sw/service.js": HELPERS + "oninstall = (event) => event.waitUntil(got('service'))",
        "/got/chunk.js": "export default `<button onclick=got('chunk')>Then</button>`",
    }
    try:
        return *crawl_cases(cases, tmp_path_factory.mktemp("transports"), routes), messages, other
    finally:
        other.close()


@pytest.mark.parametrize("name", [*CASES, "jsonp.js", "events", "poll", "long-poll", "cdn"])
def test_the_request_is_in_the_log(crawled, name):
    assert f"/got/{name}" in crawled[1].paths


def test_socket_messages_are_logged_and_only_the_pages_own_are_delivered(crawled):
    _, log, messages, _ = crawled
    assert len(log.find("WS", "/got/ws")) == 2
    assert set(messages) == {'{"type":"subscribe","channel":"news"}'}


def test_a_poll_is_stopped(crawled):
    assert len(crawled[0].got("/got/poll")) < 60


def test_two_operations_on_one_url_are_two_records(crawled):
    bodies = [entry["request"]["body"] for entry in crawled[1].find("POST", "/got/graphql")]
    assert all(any(name in body for body in bodies) for name in ("books", "authors"))


def test_another_site_serves_its_script_but_is_not_crawled(crawled):
    _, log, _, other = crawled
    assert {seen.path for seen in other.seen} == {"/lib.js", "/lib.js.json"}
    assert (f"{other.url}/away",) in log.query("SELECT url FROM leads WHERE kind = 'navigation'")


def test_the_target_never_sees_how_requests_are_tied_to_actions(crawled):
    site = crawled[0]
    assert not [seen for seen in site.seen if "Via" in seen.headers or seen.method == "OPTIONS"]
