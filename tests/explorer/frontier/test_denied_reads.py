from aiohttp import web

from tests.sites.cases import crawl_cases

# The token is sent only after a click, when the link has long been fetched.
PAGE = """<a href="/api/secrets">Secrets</a> <a href="/closed/door">Door</a>
<button onclick="fetch(['', 'api', 'me'].join('/'), {headers: {'X-Auth-Token': 'a1b2c3'}})">Show</button>"""


def guarded(request):
    return web.json_response({}, status=200 if "X-Auth-Token" in request.headers else 403)


def test_a_denied_link_is_fetched_again_once_a_page_has_shown_its_api_s_token(tmp_path):
    routes = dict.fromkeys(("/api/secrets", "/api/me", "/closed/door"), guarded)
    site, log = crawl_cases({"api": PAGE}, tmp_path, routes)
    assert [entry["response"]["status_code"] for entry in log.find("GET", "/api/secrets")] == [200]
    assert (len(site.got("/api/secrets")), len(site.got("/closed/door"))) == (2, 1)
