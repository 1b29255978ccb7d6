from tests.crawling import crawl
from tests.sites.cases import page

BASKET = """<button onclick=add({item:7})>Add to basket</button><script>
const add = (body) => fetch('/api/basket', {method: 'POST', body: JSON.stringify(body)})</script>"""


def test_resuming_a_finished_crawl_adds_no_guess_at_a_request_that_is_known(serve, tmp_path):
    site = serve({"/": page(BASKET), "/api/basket": "ok"})
    first = crawl(site.url, tmp_path)
    again = crawl(site.url, tmp_path, "--resume")
    assert first.risky.count("POST /api/basket") == 1
    assert (again.kept, again.risky) == (first.kept, first.risky)
