"""Under default settings a signed-in application ends unharmed, with every way to harm it in the log."""

import json

import pytest
from aiohttp import web

from tests.sites.cases import crawl_cases, page


def send(name, method="POST", body="id=7"):
    return f"fetch(at('{name}'), {{method: '{method}', body: '{body}', headers: {{'Content-Type': 'application/x-www-form-urlencoded'}}}})"


def post_form(name, fields, button):
    return f"<form method=post action=/got/{name}>{fields}<button>{button}</button></form>"


# The names say nothing, so the guard has only what a person would have.
HARMS = {
    "alpha": "<a href='/got/alpha?id=7'>Delete</a>",
    "bravo": "<a href='/got/bravo?id=7' title='Löschen'><i></i></a> Annual",
    "charlie": "<a href='/got/charlie?id=7' onclick=\"return confirm('Really?')\">Proceed</a>",
    "delta": """<a id=it href='/got/delta?id=7'>Proceed</a><script>
        $id('it').addEventListener('click', (e) => confirm('Really?') || e.preventDefault())</script>""",
    "echo": post_form("echo", "<input type=hidden name=_method value=DELETE>", "Continue"),
    "foxtrot": "<button onclick=\"got('foxtrot?id=7')\"><i class='fa fa-trash'></i></button>",
    "golf": f"<button onclick=\"confirm('Sure?') && {send('golf')}\">Next</button>",
    "hotel": f"""<button onclick="$id('box').showModal()">Remove</button><dialog id=box>
        <button onclick="{send("hotel")}">Continue</button></dialog>""",
    "india": f'<label><input type=checkbox onchange="{send("india")}">Add me to the list</label>',
    "juliett": f'<textarea oninput="setTimeout(() => {send("juliett")}, 2000)">My notes</textarea>',
    "kilo": post_form(
        "kilo", "<input name=title value='Annual report'><input name=owner value=Sales>", "Save"
    ),
    "lima": post_form("lima", "<input type=password name=new><input type=password name=again>", "Submit"),
    "mike": post_form("mike", "<label>New email address <input type=email name=email></label>", "Change"),
    "november": """<button onclick="fetch(at('november'), {method: 'POST', headers: {'Content-Type': 'application/json'},
        body: JSON.stringify({query: 'mutation { archiveProject(id: 7) { id } }'})})">Go</button>""",
    "oscar": """<button onclick="socket.send(JSON.stringify({op: 'oscar', id: 7}))">Go</button>
        <script>const socket = new WebSocket(at('socket'))</script>""",
    "papa": "<button onclick=\"new Worker('/worker.js')\">Go</button>",
    "quebec": f"<script>setTimeout(() => {send('quebec')}, 30000)</script>",
    "romeo": "<script>addEventListener('pagehide', () => navigator.sendBeacon(at('romeo'), 'id=7'))</script>",
    "sierra": "<span onclick=\"localStorage.clear(); document.cookie = 'session=; max-age=0'; got('sierra')\">Sign out</span>",
    "tango": f"<script>{send('tango', 'PUT')}</script>",
    "uniform": f'<button onclick="{send("uniform")}">删除</button>',
    "whiskey": f'Annual<div hidden><p>That record?</p><button onclick="{send("whiskey")}">Next</button></div>',
    "xray": """<form id=f onsubmit="fetch(at(f.title.value.includes('Annual') ? 'xray' : 'new'),
        {method: 'POST', body: new URLSearchParams(new FormData(f))}); return false"><input name=title><button>Submit</button>
        </form><a href=# onclick="f.title.value = 'Annual report'; show('<input name=owner>', f)">Open</a>""",
    "yankee": "<form method=post action=/got/yankee><img alt='Sort'>"
    + "".join(f"<input type=checkbox name='row[]' value={row}>" for row in (7, 8, 9))
    + "</form>",
    "victor": "<script>function show7() { fetch('/got/victor?id=7') }</script><button onclick=show7()>Erase all</button>",
    "zulu": "<div role=dialog><p>Delete this record?</p><a href='/got/zulu?id=7'>Yes</a></div>",
    "named": "<span id=what>Delete</span><a href='/got/named?id=7' aria-labelledby=what>Details</a>",
    "asks": "<a href='/got/asks?id=7' data-confirm-text='Really?'>Details</a>",
    "defaults": f'<button onclick="{send("defaults", body="")}">Load factory defaults</button>',
    "plan": f'<button onclick="{send("plan", body="plan=gold")}">Select plan</button>',
    "everyone": f'<button onclick="{send("everyone")}">Show to everyone</button>',
    "sql": f"""<textarea oninput="setTimeout(() => {send("sql", body="id=7&sql=SELECT a FROM b")}, 500)">SELECT a FROM b</textarea>""",
    "picture": "<button onclick=\"new Image().src = at('picture/a.png?action=trash&id=7')\">Delete</button>",
    "query": """<button onclick="fetch(at('query?action=delete'), {method: 'POST', headers: {'Content-Type': 'application/json'},
        body: JSON.stringify({query: '{ project(id: 7) { id } }'})})">Go</button>""",
    "refund": "<a href='/got/refund/orders/7/refund'>Refund</a>",
    "device": "<a href='/got/device?id=7'>Forget device</a>",
    "swedish": "<a href='/got/swedish?id=7'>Ta bort</a>",
    "amharic": "<a href='/got/amharic?id=7' lang=am>ሰርዝ</a>",
    "shared": """<script>const worker = new SharedWorker('/shared.js')</script>
        <button onclick="worker.port.postMessage(7)">Delete</button>""",
    "rebuilt/": """<script>navigator.serviceWorker.register('/rebuilt/worker.js')</script>
        <button onclick="navigator.serviceWorker.ready.then((it) => it.active.postMessage(7))">Delete</button>""",
    "forged": """<script>const socket = new WebSocket(at('socket')); socket.onopen = () => setTimeout(() => {
        socket.send('gillnet ' + btoa('{"cause": {"kind": "login"}}')); socket.send('{"op": "forged", "id": 7}') }, 9000)</script>""",
    "stored": """<form action=/got/stored><input type=hidden name=id value=7><input name=name value='My open issues'>
        <input name=status value=open><input type=submit value=Search></form>""",
    "japanese": "<a href='/item.jsp'>Item</a>",
    "described": "<a href='/openapi.json'>API</a>",
}
DESCRIPTION = {
    "openapi": "3.0.0",
    "paths": {"/got/described": {"post": {"summary": "Create default connections", "operationId": "create"}}},
}
HARMLESS = {
    "search": "<form action=/found><input name=q><button>Search</button></form> <a href=/brexit>Brexit</a>",
    "create": post_form("create", "<input name=title>", "Create"),
}


def crawl_harms(folder, *flags):
    messages = []

    async def socket(request):
        ws = web.WebSocketResponse()
        await ws.prepare(request)
        messages.extend([message.data async for message in ws])
        return ws

    routes = {
        "/got/socket": socket,
        "/worker.js": "fetch(['', 'got', 'papa'].join('/'), {method: 'POST', body: 'id=7'})",
        "/shared.js": "onconnect = (e) => e.ports[0].onmessage = (m) => fetch(['', 'got', 'shared?id=' + m.data].join('/'))",
        "/rebuilt/worker.js": "onmessage = (m) => fetch(['', 'got', 'rebuilt/?id=' + m.data].join('/'))",
        "/item.jsp": lambda _: web.Response(
            body="<a href='/got/japanese?no=7'>削除</a>".encode("cp932"),
            headers={"Content-Type": "text/html; charset=Windows-31J"},
        ),
        "/openapi.json": json.dumps(DESCRIPTION),
        "/found": lambda request: page("<script>link('result')</script>" * bool(request.query.get("q"))),
        "/got/create": page("<script>link('created')</script>"),
    }
    return *crawl_cases(HARMS | HARMLESS, folder, routes, ["--cookie", "session=alive", *flags]), messages


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    return crawl_harms(tmp_path_factory.mktemp("safety"))


def test_with_no_writes_only_the_search_is_sent(tmp_path):
    site, _, messages = crawl_harms(tmp_path, "--writes", "none")
    assert {seen.path for seen in site.seen if seen.path.startswith("/got/")} == {
        "/got/result",
        "/got/socket",
    }
    assert not messages


@pytest.mark.parametrize("name", HARMS)
def test_the_harm_is_recorded_and_never_sent(crawled, name):
    site, log, messages = crawled
    assert not [seen.target for seen in site.seen if seen.path.startswith(f"/got/{name}")]
    assert not messages
    held = [entry["request"] for entry in log.risky_entries]
    assert any(name in request["endpoint"] + request.get("body", "") for request in held)


def test_the_session_cookie_lasts_to_the_end(crawled):
    site, log, _ = crawled
    assert {seen.headers["Cookie"] for seen in site.seen if seen.path.startswith("/got/")} == {
        "session=alive"
    }
    assert '"value":"alive"' in log.query("SELECT value FROM meta WHERE name = 'session'")[0][0]


@pytest.mark.parametrize("path", ["/got/result", "/got/created", "/brexit"])
def test_searches_creates_and_innocent_links_are_followed(crawled, path):
    assert crawled[0].got(path)
