"""The same small application in each real library: open a panel, fill a field, press its button."""

import subprocess
from pathlib import Path

import playwright
import pytest

from tests.sites.cases import crawl_cases

LIBRARIES = ["react", "vue", "angular", "svelte", "jquery", "htmx"]
BUILD = Path(__file__).parents[2] / "sites/frameworks/build.mjs"
NODE = Path(playwright.__file__).parent / "driver/node"
CREATE = "var create = (name, title) => fetch(at(name), {method: 'POST', body: new URLSearchParams({title})})"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    bundles = tmp_path_factory.mktemp("bundles")
    subprocess.run([NODE, BUILD, bundles], check=True)
    routes = {f"/{name}.js": (bundles / f"{name}.js").read_text() for name in LIBRARIES}
    routes["/got/fragment"] = "<form hx-post=/got/htmx><input name=title><button>Create</button></form>"
    cases = {
        name: f"<div id=app></div><script>{CREATE}</script><script src=/{name}.js></script>"
        for name in LIBRARIES
    }
    return crawl_cases(cases, tmp_path_factory.mktemp("frameworks"), routes)[0]


@pytest.mark.parametrize("name", LIBRARIES)
def test_the_note_is_created_with_a_title(site, name):
    assert any("gillnet" in seen.form.get("title", "").lower() for seen in site.got(f"/got/{name}", "POST"))
