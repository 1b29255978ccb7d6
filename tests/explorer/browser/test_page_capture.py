"""The script of --inject."""

import json

from tests.crawling import crawl

ENDLESS = {"/loops": "for (;;);", "/waits": "await new Promise(() => {})"}


def test_an_endless_script_costs_its_page_nothing(serve, tmp_path):
    pages = {path: f"<button onclick=\"fetch('/got{path}')\">Show {path}</button>" for path in ENDLESS}
    site = serve(pages)
    script = tmp_path / "endless.js"
    script.write_text(
        "\n".join(f"if (location.pathname == '{path}') {code}" for path, code in ENDLESS.items())
    )
    log = crawl(f"{site.url}/loops", tmp_path / "out", f"{site.url}/waits", "--inject", script)
    assert {"/got/loops", "/got/waits"} <= log.paths
    results = [json.loads(text) for (text,) in log.query("SELECT content FROM pages")]
    assert results == [{"error": "the page's script did not end within 10 s"}] * 2
