import pytest

from addon.hints import find
from tests.addon.hints.reading import SITE, lines, read


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<a href=" a b#top">', ["/dir/a%20b"]),
        (
            '<a href="#/route"><a href="#top"><a href="mailto:a@b.test"><a href="/{{id}}">',
            ["/dir/page#/route"],
        ),
        ('<a href="?p=2"><a href="../up"><a href="HTTP://Shop.test:80/./x">', ["/dir/page?p=2", "/up", "/x"]),
        ('<a href="http://[bad"><a href="\\back"><a href="/é?q=é">', ["/back", "/%C3%A9?q=%C3%A9"]),
        ('<base href="/other/"><a href="x">', ["/other/", "/other/x"]),
        ('<img srcset="/a,1.png 1x,/b.png 2x, /c.png" lowsrc="/d">', ["/a,1.png", "/b.png", "/c.png", "/d"]),
        ('<a ping="/p1 /p2"></a><q cite="/q"></q><table background="/t">', ["/p1", "/p2", "/q", "/t"]),
        ('<svg><image xlink:href="/i"/><a href="/l"/></svg>', ["/i", "/l"]),
        ('<!DOCTYPE html SYSTEM "/own.dtd"><html manifest="/m">', ["/own.dtd", "/m"]),
        ('<object data="/o"><param name="movie" value="m.swf"></object>', ["/o", "/dir/m.swf"]),
        ('<applet archive="/a.jar,/b.jar">', ["/a.jar", "/b.jar"]),
        ("<meta http-equiv=Refresh content=\"0; URL='/next'\">", ["/next"]),
        ('<meta http-equiv="content-security-policy" content="default-src *; report-uri /csp">', ["/csp"]),
        ('<meta property="og:url" content="http://shop.test/og"><meta name=a content="text/html">', ["/og"]),
        ('<link rel=preconnect href="//cdn.test"><link rel=next href="/2">', ["/2"]),
        ('<iframe srcdoc="<a href=/in>"></iframe><template><a href="/t"></a></template>', ["/in", "/t"]),
        ('<noscript><a href="/n"></a></noscript>', ["/n"]),
        ('<h1>x</h1><frameset><frame src="/late"></frameset>', ["/late"]),
        ('<frameset><frame src="/f"><noframes><a href="/nf"></a></noframes>', ["/f", "/nf"]),
        ('<tr><div data-href="/row/1" data-format="a/b" data-url="x/y">', ["/row/1", "/dir/x/y"]),
        ('<div data-props=\'{"next": "/more"}\'>', ["/more"]),
        (
            '<a href="/go" hx-post="/go" hx-vals=\'{"a": 1}\'></a><p hx-get="/part">',
            ["POST /go a=1", "/part"],
        ),
        ('<a href="/item/1" data-method="delete">', ["DELETE /item/1"]),
        ('<!-- <a href="/old">x</a> and /backup/db.sql, and/or more -->', ["/old", "/backup/db.sql"]),
        ("<p>See (http://shop.test/text). Not /this.", ["/text"]),
        ("<style>@import '/i.css'; a {background: url( b.png )}</style>", ["/i.css", "/dir/b.png"]),
        ("<a href=\"javascript:window.open('/pop')\">", ["/pop"]),
        ("<form method=post action=/save></form><script>u = '/save'</script>", []),
        ("<b data-url='/save'></b><script>$.post('/save')</script>", ["POST /save"]),
    ],
)
def test_urls_in_markup(html, expected):
    assert lines(read(html)) == set(expected)


def test_a_link_carries_its_own_words():
    (hint,) = read(
        '<a href="/x" id="row" class="btn" title="Bin" data-act="zap" onclick="return confirm(\'Sure?\')">'
        '<i class="fa fa-trash"></i><img alt="Remove"> It</a>'
    ).hints
    assert set(hint.control.label.split()) == {"It", "Bin", "Remove"}
    assert {"row", "btn", "zap", "fa-trash"} <= set(hint.control.marks.split())
    assert hint.control.confirm == "Sure?"


def test_two_links_to_one_url_keep_the_words_of_both():
    (hint,) = read('<a href="/x">7</a><a href="/x" data-confirm="Really?">Delete</a>').hints
    assert (hint.control.label, hint.control.confirm) == ("7\nDelete", "Really?")


def test_a_handler_s_url_carries_the_words_of_its_element():
    (hint,) = read("<button onclick=\"location='/x?id=1'\">Delete</button>").hints
    assert (hint.control.label, hint.guessed) == ("Delete", True)


def test_links_say_that_their_page_has_script_which_may_ask_first():
    found = read(
        '<a href="/x?id=1">a</a><a href="/about">b</a><script>b.onclick = () => confirm("?")</script>'
    )
    assert [hint.scripted for hint in found.hints] == [True, True]
    assert not read('<a href="/x?id=1">a</a>').hints[0].scripted


@pytest.mark.parametrize(
    ("html", "scripted"),
    [
        ("<script src=a.js></script>", True),
        ("<script type=module>1</script>", True),
        ("<p onmouseover=f()>", True),
        ("<a href=' JavaScript:f()'>", True),
        ("<form action='javascript:f()'>", True),
        ("<iframe srcdoc=x></iframe>", True),
        ('<script type="application/ld+json">{}</script>', False),
        ("<!-- <script src=a.js></script> --><p>online", False),
    ],
)
def test_scripted(html, scripted):
    assert read(html).scripted is scripted


def test_a_form_as_a_browser_sees_it():
    (form,) = read(
        """<h2>New note</h2><form id=f method=POST action=save enctype=multipart/form-data>
        <input type=hidden name=token value=t><label for=a>Title</label>
        <input id=a name=title maxlength=9 required>
        <label>Kind <select name=kind><option disabled>-
        <option>One<option value=2 selected>Two</select></label>
        <div style="display: none"><input name=trap></div><fieldset disabled><input name=off></fieldset>
        <button name=go value=1>Save</button><button formaction=/peek formmethod=get>Preview</button>
        <button type=button>No</button></form><textarea form=f name=text>hi</textarea>"""
    ).forms
    fields = {field.name: field for field in form.fields}
    assert list(fields) == ["token", "title", "kind", "trap", "text"]
    assert (fields["title"].label, fields["title"].maxlength, fields["title"].required) == ("Title", 9, True)
    assert (fields["kind"].label, fields["kind"].value, len(fields["kind"].options)) == ("Kind", "2", 2)
    assert [name for name, field in fields.items() if field.invisible] == ["trap"]
    assert [(each.method, each.action) for each in form.buttons] == [
        ("POST", SITE + "/dir/save"),
        ("GET", SITE + "/peek"),
    ]
    assert form.buttons[0].control.context == "New note"


def test_a_form_between_table_rows_keeps_its_fields():
    (form,) = read("<table><form action=/x><tr><td>Age<td><input name=a></tr></form></table>").forms
    assert [(field.name, field.label) for field in form.fields] == [("a", "Age")]
    assert len(form.buttons) == 1


def test_complaints_go_to_their_fields():
    found = read(
        """<div class="alert alert-danger">Try again</div><p class=error hidden>Unused</p><form>
        <div class=has-error><ul class=errorlist><li>Too short</ul><input name=a></div>
        <input name=b><span class=invalid-feedback>Not a date</span><input name=c></form>"""
    )
    assert [field.complaint for field in found.forms[0].fields] == ["Too short", "Not a date", ""]
    assert found.complaints == ("Try again",)


def test_the_page_s_charset_reaches_links_and_forms():
    found = read('<meta charset="windows-1251"><a href="/?q=я">Удалить</a><form></form>'.encode("cp1251"))
    assert lines(found) == {"/?q=%FF"}
    assert (found.hints[0].control.label, found.forms[0].charset) == ("Удалить", "cp1251")


def test_a_redirect_gives_its_target_and_its_body():
    found = find(SITE + "/", 302, (("Location", "/login"),), b"<html><a href=/secret>")
    assert lines(found) == {"/login", "/secret"}


WRITES = """<a href="/pin" data-method="post">Pin</a> <a href="/page">Page</a>
<a href="http://other.test/pin" data-method="post">Pin</a>
<form method=post><input name=a></form> <form method=post><input type=hidden name=_csrf value=x></form>"""
TOKEN = "3p7G9ICX9PkfSkE2Wsuq/B4Y=="


@pytest.mark.parametrize(
    ("declaration", "header"),
    [
        (f'<meta name=csrf-param content=authenticity_token><meta name=csrf-token content="{TOKEN}">', None),
        (f'<meta name=_csrf content="{TOKEN}"><meta name=_csrf_header content=X-XSRF-TOKEN>', "X-XSRF-TOKEN"),
        (f"""<body hx-headers='{{"x-csrf": "{TOKEN}", "x-csrf\\nb": "{TOKEN}", "Host": "x"}}'>""", "x-csrf"),
    ],
)
def test_a_page_s_token_goes_with_its_own_writes_that_lack_one(declaration, header):
    found, token = read(declaration + WRITES), ((header or "X-CSRF-Token", TOKEN),)
    assert {hint.url: hint.headers for hint in found.hints if hint.headers} == {f"{SITE}/pin": token}
    assert [form.headers for form in found.forms] == [token, ()]
