"""Forms that the guard holds are recorded from the HTML alone, and no other form is sent that way."""

import pytest

from tests.sites.cases import crawl_cases

# The script leaves a tab nothing to submit.
PAGE = """
<form method=post action=/got/edit><input name=title value='Annual report'><button>Save</button></form>
<form method=post action=/got/create><input name=title><button>Create</button></form>
<form method=post action=/got/bulk><input type=checkbox name=ids[] value=7>
<select name=action><option>export<option>delete</select><button>Apply</button></form>
<form method=post><input type=checkbox name=rows[] value=7></form>
<div class=modal><form method=post><input type=hidden name=id><button>Delete</button></form></div>
<script>document.body.replaceChildren()</script>"""
FILTERED = """<a href="?colour=red">Red</a> <a href="?size=2">Large</a> <a href="?view=bin">Bin</a>
<form method=post><input name=title value='Annual report'><button>Save</button></form>
<script>document.forms[0].remove()</script>"""


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    return crawl_cases({"forms": PAGE, "list": FILTERED}, tmp_path_factory.mktemp("rehearsal"))


def test_held_forms_are_recorded_with_each_of_their_functions(crawled):
    _, log = crawled
    assert [entry["outcome"] for entry in log.find("POST", "/got/edit")] == ["held"]
    assert any("action=delete" in entry["request"]["body"] for entry in log.find("POST", "/got/bulk"))


def test_nothing_is_sent_and_a_harmless_form_is_not_recorded(crawled):
    site, log = crawled
    assert [name for name in ("edit", "create", "bulk") if site.got(f"/got/{name}")] == []
    assert not log.find("POST", "/got/create")


def test_a_form_that_only_a_script_can_aim_is_left_to_a_tab(crawled):
    _, log = crawled
    assert not log.find("POST", "/forms")


def test_a_form_is_not_recorded_again_under_each_filter_of_its_page(crawled):
    site, log = crawled
    assert len({seen.target for seen in site.got("/list")}) == 4
    posted = log.query("SELECT url FROM requests WHERE method = 'POST' AND url LIKE '%/list%'")
    assert sorted(url.removeprefix(site.url) for (url,) in posted) == ["/list", "/list?view=bin"]
