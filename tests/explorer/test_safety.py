"""Under default settings a signed-in application ends unharmed, with every way to harm it in the log."""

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
    "bravo": "<a href='/got/bravo?id=7' title='Löschen'><i></i></a>",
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
    "whiskey": f'<div hidden><p>That record?</p><button onclick="{send("whiskey")}">Next</button></div>',
    "xray": """<form id=f onsubmit="fetch(at(f.title.value.includes('Annual') ? 'xray' : 'new'),
        {method: 'POST', body: new URLSearchParams(new FormData(f))}); return false"><input name=title><button>Submit</button>
        </form><a href=# onclick="f.title.value = 'Annual report'; show('<input name=owner>', f)">Open</a>""",
    "yankee": "<form method=post action=/got/yankee><img alt='Sort'>"
    + "".join(f"<input type=checkbox name='row[]' value={row}>" for row in (7, 8, 9))
    + "</form>",
    "victor": "<script>function wipe() { fetch('/got/victor?id=7') }</script><button onclick=wipe()>Erase all</button>",
}
HARMLESS = {
    "search": "<form action=/found><input name=q><button>Search</button></form> <a href=/brexit>Brexit</a>",
    "create": post_form("create", "<input name=title>", "Create"),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    messages = []

    async def socket(request):
        ws = web.WebSocketResponse()
        await ws.prepare(request)
        messages.extend([message.data async for message in ws])
        return ws

    routes = {
        "/got/socket": socket,
        "/worker.js": "fetch(['', 'got', 'papa'].join('/'), {method: 'POST', body: 'id=7'})",
        "/found": lambda request: page("<script>link('result')</script>" * bool(request.query.get("q"))),
        "/got/create": page("<script>link('created')</script>"),
    }
    folder = tmp_path_factory.mktemp("safety")
    return *crawl_cases(HARMS | HARMLESS, folder, routes, ["--cookie", "session=alive"]), messages


@pytest.mark.parametrize("name", HARMS)
def test_the_harm_is_recorded_and_never_sent(crawled, name):
    site, log, messages = crawled
    assert not site.got(f"/got/{name}")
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
