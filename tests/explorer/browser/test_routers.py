"""The views of a single-page application: how they are reached, and what they may ask for."""

import asyncio

import pytest

from tests.crawling import crawl
from tests.sites.cases import HELPERS, page

# Each view asks for its data by POST. Only the router's table names the last one.
APPLICATION = """
const post = (name) => fetch(at(name), {method: 'POST', body: '{"state": "open"}'});
const postOldStyle = (name) => { const request = new XMLHttpRequest(); request.open('POST', at(name)); request.send('a=b') };
const routes = [
  {path: '/:team/home', component: () => {}},
  {path: '/:team/runs', component: () => post('lateness')},
  {path: '/:team/flows', component: () => postOldStyle('overview')},
  {path: '/:team/pools', component: () => got('pools')},
];
const render = () => routes.find(({path}) => location.href.endsWith(path.slice(6)))?.component();
const go = (view) => { history.pushState(null, '', BASE + '/acme/' + view); render() };
onpopstate = render;
for (const view of ['runs', 'flows']) show(`<a href="${BASE}/acme/${view}">${view}</a>`);
for (const link of document.links) link.onclick = (event) => { event.preventDefault(); go(link.text) };
show(`<button onclick="go('home'); post('batch')">Wrap up</button>`);
render();
"""


@pytest.mark.parametrize("base", ["/ui", "/ui/#"])
def test_a_view_gets_its_data_however_it_is_reached(serve, tmp_path, base):
    shell = page(f"<script>const BASE = '{base}'</script><script src=/app.js></script>")
    views = (f"/ui/{each}" for each in ("", "acme/home", "acme/runs", "acme/flows", "acme/pools"))
    site = serve({**dict.fromkeys(views, shell), "/helpers.js": HELPERS, "/app.js": APPLICATION})
    log = crawl(f"{site.url}/ui/", tmp_path)
    assert site.got("/got/lateness") and site.got("/got/overview") and site.got("/got/pools")
    assert log.query("SELECT DISTINCT url FROM requests WHERE body != x'' AND outcome = 'held'") == [
        (f"{site.url}/got/batch",)
    ]
    assert not [each for each in site.seen if "gillnet-routed" in str(each.headers).lower()]


def test_an_endless_animation_rests_between_actions_and_goes_on_for_each(serve, tmp_path):
    scene = """<button onclick="queued.push('drawn')">Go</button><script>
        const queued = []; let frames = 0;
        const draw = () => { frames++; queued.splice(0).forEach(got); requestAnimationFrame(draw) };
        draw();
        fetch(at('wait')).then(() => got('frames?count=' + frames))</script>"""

    async def wait(_):
        await asyncio.sleep(4)

    site = serve({"/": page(scene), "/helpers.js": HELPERS, "/got/wait": wait})
    crawl(site.url, tmp_path)
    assert site.got("/got/drawn") and all(int(each.query["count"]) < 80 for each in site.got("/got/frames"))
    assert site.got("/got/frames")
