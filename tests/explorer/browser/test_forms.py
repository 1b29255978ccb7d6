"""Forms are filled so that they get accepted."""

import re
from urllib.parse import parse_qsl

import pytest
from aiohttp import web

from tests.crawling import crawl
from tests.sites.cases import crawl_cases, page


def form(name, fields, button="<button>Add</button>", attributes=""):
    return f"<form method=post action=/add/{name} {attributes}>{fields}{button}</form>"


def code_form(message=""):
    return page(message + form("retried", "<input name=code>"))


CASES = {
    "limits": form(
        "limits",
        """<input name=n type=number min=10 max=50 step=5 required><input name=ref pattern='[A-Z]{2}-\\d{4}' required>
        <input name=short minlength=3 maxlength=4 required><input name=mail type=email required>
        <input name=again type=email placeholder='Confirm email'><input name=when type=date required>
        <input type=hidden name=csrf value=secret-1><input name=website style='position:absolute;left:-9999px'>
        <select name=size required><option value=''>Size<option value=2>Two</select><input name=city>""",
    ),
    "upload": form(
        "upload", "<input type=file name=photo accept=.png>", attributes="enctype=multipart/form-data"
    ),
    "buttons": form(
        "buttons",
        "<input name=title>",
        "<button name=how value=draft>Add draft</button><button formaction=/preview>Preview</button>",
        "id=f",
    )
    + "<button form=f name=how value=another>Add another</button>",
    "bare": form("bare", "<input name=one><input name=two>", ""),
    "shadowed": form(
        "shadowed", "<input name=submit><input name=action><input name=elements><input name=id type=hidden>"
    ),
    "formless": """<div><input id=who placeholder=Name><span class=btn onclick="$id('who').value &&
        fetch(at('formless'), {method: 'POST', body: JSON.stringify({who: $id('who').value})})">Create</span></div>""",
    "editor": form(
        "editor",
        "<div contenteditable id=rich oninput=\"$id('body').value = this.innerHTML\"></div><input type=hidden name=body id=body>",
    ),
    "combobox": form(
        "combobox",
        """<input role=combobox aria-label=City oninput="setTimeout(() => $id('list').hidden = false, 300)">
        <ul id=list role=listbox hidden><li role=option onclick="$id('town').value = 77">Ulm</ul>
        <input type=hidden name=town id=town><input name=title>""",
    ),
    "wizard": """<form id=f onsubmit='return false'><div id=one><label>Phone <input id=phone></label>
        <p id=note></p></div><div id=two hidden><input id=street placeholder=Street></div>
        <button type=button id=next>Next</button></form><script>$id('next').onclick = () => {
          if ($id('one').hidden) return $id('street').value && got('wizard');
          if (!/^\\d{7}$/.test($id('phone').value)) return $id('note').textContent = 'Phone must be 7 digits';
          $id('one').hidden = true; $id('two').hidden = false }</script>""",
    "retried": form("retried", "<input name=code>"),
    "never": form("never", "<input name=word>"),
    "report": "<form action=/report><select name=kind><option>sales<option>stock<option>staff</select><button>Show</button></form>",
    "picker": """<button onclick="const input = document.createElement('input'); input.type = 'file';
        input.onchange = () => input.files[0].size && got('picker'); input.click()">Attach</button>""",
    "latin": "<a href=/latin-1>Old</a> <a href=/fresh>Tokens</a>",
    "login": """<a href='#/login'>Enter</a><script>const route = () => location.hash == '#/login' && show(`<div>
        <input id=user><input id=pass type=password><button onclick="fetch(at('login'), {method: 'POST',
        body: JSON.stringify({user: user.value, pass: pass.value})})">Sign in</button></div>`);
        onhashchange = route; route()</script>""",
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    tokens, issued = set(), iter(range(1000))

    def retried(request):
        if re.fullmatch(r"\d{6}", request["seen"].form.get("code", "")):
            return page("<script>link('accepted')</script>")
        return code_form("<p>The code must be 6 digits.</p>")

    def fresh(_):
        tokens.add(token := f"t{next(issued)}x9f3a1c")
        field = f"<input type=hidden name=csrf value={token}>"
        return page(form("one", field + "<input name=a>") + form("two", field + "<input name=b>"))

    def spend(request):
        token = request["seen"].form.get("csrf")
        if token not in tokens:
            return web.Response(status=403)
        tokens.remove(token)
        return page(f"<script>link('fresh-{request.path[-3:]}')</script>")

    latin = form("latin", "<input type=hidden name=town value=Köln><input name=note>").encode("latin-1")
    routes = {
        "/add/retried": retried,
        "/add/never": lambda _: page("<p>Error: the word is wrong.</p>" + CASES["never"]),
        "/latin-1": lambda _: web.Response(body=latin, content_type="text/html", charset="iso-8859-1"),
        "/fresh": fresh,
        "/add/one": spend,
        "/add/two": spend,
    }
    return crawl_cases(CASES, tmp_path_factory.mktemp("forms"), routes, ["--field", "city=Ulm"])


@pytest.fixture
def site(crawled):
    return crawled[0]


def sent(site, name):
    return site.got(f"/add/{name}", "POST")[0]


def test_values_keep_to_the_fields_rules(site):
    values = sent(site, "limits").form
    assert int(values["n"]) in range(10, 51, 5)
    assert re.fullmatch(r"[A-Z]{2}-\d{4}", values["ref"])
    assert len(values["short"]) in (3, 4)
    assert values["mail"] == values["again"]
    assert "@example." in values["mail"]
    assert (values["csrf"], values["website"], values["size"], values["city"]) == ("secret-1", "", "2", "Ulm")


def test_a_valid_file_is_uploaded(site):
    assert b"\x89PNG\r\n" in sent(site, "upload").body


def test_each_submit_button_is_used(site):
    assert {seen.form["how"] for seen in site.got("/add/buttons")} == {"draft", "another"}
    assert site.got("/preview", "POST")


@pytest.mark.parametrize(("name", "field"), [("bare", "two"), ("shadowed", "submit"), ("editor", "body")])
def test_odd_forms_are_submitted_with_values(site, name, field):
    assert sent(site, name).form[field]


def test_a_combobox_option_is_picked(site):
    assert sent(site, "combobox").form["town"] == "77"


@pytest.mark.parametrize("name", ["formless", "wizard", "accepted", "picker", "fresh-one", "fresh-two"])
def test_what_lies_behind_an_accepted_form_is_reached(site, name):
    assert site.got(f"/got/{name}")


def test_each_function_of_a_select_is_submitted(site):
    assert {seen.query.get("kind") for seen in site.got("/report")} >= {"sales", "stock", "staff"}


def test_the_pages_charset_is_used(site):
    assert (b"town", b"K%F6ln") in [tuple(pair.split(b"=")) for pair in sent(site, "latin").body.split(b"&")]


def test_a_form_that_is_never_accepted_is_reported_after_a_few_tries(crawled):
    site, log = crawled
    assert 2 <= len(site.got("/add/never")) <= 8
    assert any(
        "the word is wrong" in detail
        for (detail,) in log.query("SELECT detail FROM gaps WHERE kind = 'form'")
    )
    assert len({tuple(parse_qsl(seen.body)) for seen in site.got("/add/never")}) > 1


def test_a_login_route_has_its_body_captured_but_not_sent(crawled):
    site, log = crawled
    assert any('"pass":"' in entry["request"]["body"] for entry in log.find("POST", "/got/login"))
    assert not site.got("/got/login")


def test_a_form_that_came_back_with_our_values_is_not_taken_for_a_records(serve, tmp_path):
    def form(_):
        title = site.got("/notes")[-1].form.get("title", "")
        complaint = "<p class=error>Title is not valid</p>" * bool(title)
        return f"""<script></script><form method=post>{complaint}<input name=title value="{title}">
            <button name=once value=1>Create</button><button name=more value=1>Create with more</button></form>"""

    site = serve({"/": "<a href=/notes>Notes</a>", "/notes": form})
    log = crawl(site.url, tmp_path)
    assert {"once", "more"} <= {name for each in site.got("/notes") for name in each.form}
    assert not log.query("SELECT url FROM requests WHERE risk = 'edit'")
