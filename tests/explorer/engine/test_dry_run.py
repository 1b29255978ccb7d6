"""Forms that the guard holds are recorded from the HTML alone, and no other form is sent that way."""

import pytest

from tests.sites.cases import crawl_cases

# The script leaves a tab nothing to submit.
PAGE = """
<form method=post action=/got/edit><input name=title value='Annual report'><button>Save</button></form>
<form method=post action=/got/create><input name=title><button>Create</button></form>
<form method=post action=/got/bulk><input type=checkbox name=ids[] value=7>
<select name=action><option>export<option>delete</select><button>Apply</button></form>
<script>document.body.replaceChildren()</script>"""


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    return crawl_cases({"forms": PAGE}, tmp_path_factory.mktemp("rehearsal"))


def test_held_forms_are_recorded_with_each_of_their_functions(crawled):
    _, log = crawled
    assert [entry["outcome"] for entry in log.find("POST", "/got/edit")] == ["held"]
    assert any("action=delete" in entry["request"]["body"] for entry in log.find("POST", "/got/bulk"))


def test_nothing_is_sent_and_a_harmless_form_is_not_recorded(crawled):
    site, log = crawled
    assert [name for name in ("edit", "create", "bulk") if site.got(f"/got/{name}")] == []
    assert not log.find("POST", "/got/create")
