"""What an action reveals is explored, wherever it lies."""

import asyncio

import pytest
from aiohttp import web

from tests.sites.cases import crawl_cases, page

ROWS = "".join(
    f"<tr><td>Row {n}<td><button data-id={n}>{'Export' if n == 417 else 'View'}</button>" for n in range(600)
)
TABS = ["news", "sport", "arts", "money", "travel", "food"]
RESOURCES = [
    "orders",
    "invoices",
    "customers",
    "products",
    "coupons",
    "members",
    "shipments",
    "refunds",
    "stores",
]

CASES = {
    "deep": """<script>function level(names) { const name = names.shift(); document.body.replaceChildren();
        show(`<button>Open ${name}</button>`);
        document.querySelector('button').onclick = () => names.length ? level(names) : got('deep') }
        level(['ant', 'bee', 'cat', 'dog', 'eel', 'fox', 'gnu'])</script>""",
    "choices": """<main><button>red</button><button>green</button><button>blue</button></main><script>
        document.querySelector('main').onclick = (e) => { const colour = e.target.textContent;
        document.body.innerHTML = '<button>small</button><button>large</button>';
        for (const button of document.querySelectorAll('button')) button.onclick = () => {
          got(colour + '-' + button.textContent); document.body.innerHTML = 'Done' } }</script>""",
    "hash": """<a href='#/inner'>Inner</a><script>const route = () => location.hash == '#/inner' &&
        show(`<button onclick="got('hash')">Go</button>`); onhashchange = route; route()</script>""",
    "pushed": """<a id=it href=/not-served>Inner</a><script>$id('it').onclick = (e) => { e.preventDefault();
        history.pushState({}, '', e.target.href);
        document.body.innerHTML = `<button onclick="got('pushed')">Go</button>` }</script>""",
    "dependent": """<select id=country><option value=''>Country<option>fr<option>de</select>
        <select id=city disabled></select><script>
        $id('country').onchange = (e) => { $id('city').disabled = false;
          $id('city').innerHTML = e.target.value == 'de' ? '<option>-<option>bonn<option>ulm' : '<option>-<option>pau' };
        $id('city').onchange = (e) => e.target.value == 'ulm' && got('dependent')</script>""",
    "enabled": """<label><input type=checkbox onchange="$id('it').disabled = !this.checked">I agree</label>
        <button id=it disabled onclick="document.querySelector(':checked') && got('enabled')">Go</button>""",
    "slow": """<button onclick="fetch(at('wait')).then(() =>
        show(`<button onclick=got('slow')>Then</button>`))">Load</button>""",
    "table": f"""<table>{ROWS}</table><script>document.querySelector('table').onclick = (e) =>
        e.target.dataset.id && got(e.target.textContent == 'View' ? 'row?id=' + e.target.dataset.id : 'table')</script>""",
    "tabs": "".join(f"<button class=tab>{name}</button>" for name in TABS)
    + "<script>for (const tab of document.querySelectorAll('.tab')) tab.onclick = () => got(tab.textContent)</script>",
    "panes": """<div role=tablist><div role=tab aria-selected=true>Cats</div><div role=tab>Dogs</div></div>
        <button onclick="got(document.querySelector('[aria-selected=true]').textContent)">Report</button><script>
        const tabs = document.querySelectorAll('[role=tab]');
        for (const tab of tabs) tab.onclick = () => tabs.forEach((each) => each.ariaSelected = each == tab)</script>""",
    # One widget over many resources: its first control says nothing new, but leads to each one's own request.
    **{
        f"list-{name}": """<button id=it>Tools</button><script>const resource = location.pathname.slice(6);
        fetch(at(resource + '-rows'));
        $id('it').onclick = () => show(`<button onclick="got(resource)">Report</button>`)</script>"""
        for name in RESOURCES
    },
    "shop": """<a href=/basket>Basket</a><form onsubmit="fetch(at('add'), {method: 'POST', body: new FormData(this)}); return false">
        <input name=wish><button>Add to basket</button></form>""",
    # Each button under the created record takes the others away, so the tab has to come back.
    "created": """<form onsubmit="fetch(at('create'), {method: 'POST', body: new FormData(this)}).then(list); return false">
        <input name=title><button>Create</button></form><div id=it></div><script>
        const list = () => fetch(at('count')).then((r) => r.text()).then((count) => { if (+count) $id('it').innerHTML =
          ['created', 'again'].map((name) => `<button onclick="got('${name}'); document.body.remove()">Show ${name}</button>`).join('') });
        list()</script>""",
    "open": """<div id=it></div><script>const root = $id('it').attachShadow({mode: 'open'});
        root.innerHTML = '<button>Go</button>'; root.firstChild.onclick = trusted('open')</script>""",
    "closed": """<div id=it></div><script>{ const root = $id('it').attachShadow({mode: 'closed'});
        root.innerHTML = '<button>Go</button>'; root.firstChild.onclick = trusted('closed') }</script>""",
    "declared": """<div><template shadowrootmode=closed><button onclick="got('declared')">Go</button>
        </template></div>""",
    "frame": "<div style='height:2000px'></div><iframe src=/framed></iframe>",
    "srcdoc": "<iframe srcdoc=\"<button onclick=parent.eval('got')('srcdoc')>Go</button>\"></iframe>",
    "frames": "<a href=/frameset>Frames</a>",
    "popup": """<button onclick="window.open('').document.write(`<button onclick=opener.eval('got')('popup')>Go</button>`)">
        Open</button><button onclick="window.open(at('window'))">Window</button>""",
    "svg": """<svg width=90 height=90><circle id=it cx=40 cy=40 r=30 /></svg>
        <script>$id('it').addEventListener('click', trusted('svg'))</script>""",
    "css": """<style>li ul { display: none } li:hover ul { display: block }</style>
        <ul><li>Menu<ul><li><button onclick="trusted('css')(event)">Go</button></ul></ul>""",
    "overlay": """<button onclick="trusted('overlay')(event)">Go</button>
        <div style='position:fixed;inset:0;background:#0008'>We use cookies</div>""",
    "toast": """<button onclick="show(`<button id=undo onclick=got('toast')>Details</button>`);
        setTimeout(() => $id('undo')?.remove(), 4000)">Go</button>""",
}
EXPECTED = [
    *(name for name in CASES.keys() - {"choices", "tabs", "panes", "shop", "frames"} if "list-" not in name),
    *RESOURCES,
    *("Cats", "Dogs"),
    *(f"{colour}-{size}" for colour in ("red", "green", "blue") for size in ("small", "large")),
    *TABS,
    *("again", "checkout", "frameset", "window"),
]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    basket, created = [], []

    async def wait(_):
        await asyncio.sleep(1.5)
        return "late"

    routes = {
        "/not-served": lambda _: web.Response(status=404),
        "/got/wait": wait,
        "/got/create": lambda _: created.append(1),
        "/got/count": lambda _: str(len(created)),
        **{f"/got/{name}-rows": lambda _: web.json_response([]) for name in RESOURCES},
        "/got/add": lambda _: basket.append(1),
        "/basket": lambda _: page(
            "<button onclick=got('checkout')>Review</button>" if basket else "<p>Empty"
        ),
        "/framed": page("<button onclick=\"top !== window && trusted('frame')(event)\">Go</button>"),
        "/frameset": "<frameset cols='50%,50%'><frame src=/left><frame src=/right></frameset>",
        "/right": page("<button onclick=\"top !== window && got('frameset')\">Go</button>"),
    }
    return crawl_cases(CASES, tmp_path_factory.mktemp("states"), routes)


@pytest.mark.parametrize("name", sorted(EXPECTED))
def test_the_request_behind_the_state_is_sent(crawled, name):
    assert crawled[0].got(f"/got/{name}")


def test_few_of_a_tables_rows_are_pressed(crawled):
    assert 1 <= len(crawled[0].got("/got/row")) <= 8


def test_a_write_is_not_repeated_to_get_back_to_a_state(crawled):
    assert len(crawled[0].got("/got/create")) == 1


def test_a_hash_route_is_logged_as_a_page(crawled):
    assert any(url.endswith("/hash#/inner") for entry in crawled[1].entries for url in entry.get("views", ()))
