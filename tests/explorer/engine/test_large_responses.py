"""What is large is read, or else named as a gap."""

import json

from aiohttp import web

from tests.crawling import crawl


def test_large_and_oddly_typed_responses_lose_nothing_in_silence(serve, tmp_path):
    def chunked(body):
        response = web.Response(body=body.encode(), content_type="application/octet-stream")
        response.enable_chunked_encoding()
        return response

    filler = "var note = '" + "x" * 1000 + "';\n"
    source_map = {"mappings": "", "sources": ["app.js"], "sourcesContent": ["fetch('/api/mapped')"]}
    names = ("long", "bundle.js", "app.js.map", "pages.xml", "many")
    site = serve(
        {
            "/": "".join(f"<a href=/{name}>{name}</a>" for name in names),
            "/long": "<p>"
            + "text " * 230_000
            + "<form method=post action=/add><input name=title><button>Add</button>",
            "/bundle.js": f"fetch('/api/head');{filler * 18_000}fetch('/api/tail')",
            "/app.js.map": lambda _: chunked(json.dumps(source_map)),
            "/pages.xml": lambda _: chunked(f"<urlset><url><loc>{site.url}/listed</loc></url></urlset>"),
            "/many": "".join(f"<a href=//a.test/{number}>" for number in range(50_001)),
        }
    )
    log = crawl(site.url, tmp_path, "--mode", "static")
    assert {"/add", "/api/head", "/api/tail", "/api/mapped", "/listed"} <= {seen.path for seen in site.seen}
    assert log.query("SELECT page FROM gaps WHERE detail LIKE '%over 50,000 links%'") == [
        (f"{site.url}/many",)
    ]
