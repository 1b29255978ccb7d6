from tests.crawling import crawl

PAGE = """<script>const send = (name) => fetch(['/api', name].join('/'))</script>
<button class="btn v-btn--flat" onclick="send('lists')"><i class="fas fa-solid fa-list"></i>&nbsp;</button>
<button class="x-1 theme--dark" onclick="send('plains')">&nbsp;</button>
<button title="Shows all the reports" onclick="send('reports')">Reports</button>
<select aria-label=Period onchange="send('periods')"><option>Day<option>Week</select>
<form method=post action=/notes><input name=title><button>Cancel</button><button>Add note</button></form>
<form method=post action=/tags><h2>New tag</h2><input name=tag><button>Close</button></form>"""


def test_steps_use_the_words_that_the_page_shows(serve, tmp_path):
    site = serve({"/": PAGE})
    log = crawl(site.url, tmp_path / "tab")
    steps = {name: log.find("GET", f"/api/{name}")[0]["steps"][-1] for name in ("lists", "plains", "reports")}
    assert list(steps.values()) == ["click the list icon", "click an unlabelled button", "click 'Reports'"]
    assert log.find("GET", "/api/periods")[0]["steps"][-1].endswith(" in 'Period'")

    log = crawl(site.url, tmp_path / "static", "--mode", "static")
    assert [entry["steps"] for entry in log.find("POST", "/notes")] == [["submit 'Add note'"]]
    assert [entry["steps"] for entry in log.find("POST", "/tags")] == [["submit the form 'New tag'"]]
