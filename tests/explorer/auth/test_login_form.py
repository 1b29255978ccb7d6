"""Login forms of many makes, in one real browser."""

import asyncio
import json

import pyotp
import pytest
from aiohttp import web

from addon.scope import Scope
from explorer.auth.login import log_in
from explorer.engine.connection import Connection
from explorer.errors import UserError
from explorer.http.cookies import Cookies
from explorer.http.session_check import SessionCheck
from explorer.settings import Settings
from tests.sites.members import PASSWORD, USER
from tests.sites.server import Site, html

KEY = "JBSWY3DPEHPK3PXP"
NAME, SECRET = "<input name=user>", "<input type=password name=pass>"
PLAIN = f"<form method=post action=/check>{NAME}{SECRET}<button>Sign in</button></form>"
SEND = """<script>async function send(root, then = () => top.location = '/home') {
  const body = new URLSearchParams([...root.querySelectorAll('input')].map(each => [each.name, each.value]));
  const answer = await fetch('/check', {method: 'POST', body});
  answer.ok ? then() : document.body.append('Those details are incorrect');
}</script>"""
FORMLESS = (
    f"<div><p>{NAME}<p>{SECRET}<p><span style=cursor:pointer onclick=send(document)>Log in</span></div>"
)

FORMS = {
    "plain": PLAIN,
    "without a form": SEND + FORMLESS,
    "with no button": f"<form method=post action=/check>{SECRET}<input type=hidden name=user value={USER}>",
    "in another language": PLAIN.replace("<button>Sign in</button>", "<input type=submit value=Tovább>"),
    "in a frame": "<iframe src=/frame></iframe>",
    "in a shadow root": SEND
    + """<x-login id=host></x-login><script>const root = host.attachShadow({mode: 'closed'});
    root.innerHTML = '<input name=user type=email><input name=pass type=password><button>Continue</button>';
    root.querySelector('button').onclick = () => send(root)</script>""",
    "in a dialog": f"""<form action=/news><input type=email name=email><button>Subscribe</button></form>
    <a href=/join>Sign up</a><button onclick=box.showModal()>Sign in</button>
    <dialog id=box>{PLAIN}</dialog>""",
    "behind a link": "<form><input name=q><button>Search</button></form><a href=/frame>Log in</a>",
    "after a sign-up form": PLAIN.replace("/check", "/join").replace("Sign in", "Create account") + PLAIN,
    "with decoys, under a banner": f"""<div style="position:fixed;inset:0;z-index:9">We use cookies</div>
    <form method=post action=/check><input name=email style="position:absolute;left:-999px">{NAME}
    <input type=password name=pass readonly onfocus="this.readOnly=false"><button type=button>Show</button>
    <button formaction=/join>Sign in with Example</button><button>Sign in</button></form>""",
    "late, and enabled by typing": SEND
    + """<script>setTimeout(() => { document.body.innerHTML = `<input name=user><input name=pass type=password
    onkeyup="go.disabled=false"><button id=go disabled
    onclick="setTimeout(send, 900, document)">Login</button>` },
    1500)</script><p>Loading""",
    "in two pages": f"<form method=post action=/second>{NAME}<button>Next</button></form>",
    "in two views": SEND
    + f"""<div id=one>{NAME}<button onclick="one.hidden = true; two.hidden = false">Next</button></div>
    <div id=two hidden>{SECRET}<button onclick=send(document)>Sign in</button></div>""",
}

DIGIT = (
    """<input maxlength=1 name=code oninput="this.nextSibling ? this.nextSibling.focus() : form.submit()">"""
)
CODE_FORMS = {
    "one box": "<form method=post action=/code><label>Code <input name=code></label><button>Verify",
    "six boxes": f"<form method=post action=/code>{DIGIT * 6}</form>",
}


def redirect(to, cookie=""):
    return web.Response(status=303, headers={"Location": to} | ({"Set-Cookie": cookie} if cookie else {}))


def is_right(request):
    form = request["seen"].form
    return (form.get("user"), form.get("pass")) == (USER, PASSWORD)


def routes(page, then="/home"):
    def check(request):
        if is_right(request):
            return redirect(then, "sid=good")
        return html(f"<p>Those details are incorrect{PLAIN}", status=401 if "send(" in page else 200)

    def second(request):
        known = f"<input type=hidden name=user value={request['seen'].form['user']}>"
        return PLAIN.replace(NAME, known)

    return {
        "/": page,
        "/check": check,
        "/second": second,
        "/frame": PLAIN.replace("<form", "<form target=_top"),
        "/home": f"<h1>Home</h1><form method=post action=/password>{SECRET * 2}<button>Change</button>",
    }


class Rig:
    def __init__(self):
        self.run = asyncio.Runner().run
        self.cookies = Cookies()
        self.connection = self.run(Connection.open(Settings(), self.cookies, None))

    def log_in(self, site, **given):
        settings = Settings(**{"username": USER, "password": PASSWORD} | given)
        return self.run(self._log_in(site.url, settings)).removeprefix(site.url)

    async def _log_in(self, url, settings):
        connection, policy = self.connection, settings.policy((url,), "marker")
        await connection.proxy.arm(policy)
        await (await connection.browser.chromium(connection.proxy)).context.clear_cookies()
        self.cookies.session_check = SessionCheck()
        return await log_in(settings, f"{url}/", connection.browser, connection.client, Scope(policy))

    async def evaluate(self, url, script):
        page = (await self.connection.browser.open_tab(self.connection.proxy, passive=True)).page
        await page.goto(url)
        return await page.evaluate(script)


@pytest.fixture(scope="module")
def rig():
    rig = Rig()
    yield rig
    rig.run(rig.connection.close())


@pytest.fixture(scope="module")
def shared_site():
    site = Site()
    yield site
    site.close()


@pytest.fixture
def show(shared_site):
    """Serves each test from one origin: saving a session takes longer with each that the browser has seen."""

    def show(routes):
        shared_site.routes, shared_site.seen = routes, []
        return shared_site

    return show


def posts(site):
    return [seen.path for seen in site.seen if seen.method == "POST" and seen.path != "/second"]


@pytest.mark.parametrize("make", FORMS)
def test_it_logs_in_with_one_attempt(rig, show, make):
    site = show(routes(FORMS[make]))
    assert rig.log_in(site) == "/home"
    assert posts(site) == ["/check"]
    assert not site.got("/check")[0].form.get("email")
    assert rig.run(rig.cookies.header_for(site.url + "/")) == "sid=good"


@pytest.mark.parametrize("make", ["plain", "without a form", "in a frame", "in two pages"])
def test_it_quotes_the_refusal_after_one_attempt(rig, show, make):
    site = show(routes(FORMS[make]))
    with pytest.raises(UserError, match=r"the site said .*Those details are incorrect"):
        rig.log_in(site, password="guess")
    assert posts(site) == ["/check"]


@pytest.mark.parametrize("make", ["plain", "without a form"])
def test_the_guard_judges_what_the_landing_page_sends(rig, show, make):
    home = """<script>fetch('/drafts/7', {method: 'DELETE'}); fetch('/profile', {method: 'PUT', body: 'a=1'});
    fetch('/visits', {method: 'POST'})</script>"""
    site = show(routes(FORMS[make]) | {"/home": home})
    assert rig.log_in(site) == "/home"
    assert [seen.path for seen in site.seen if seen.method != "GET"] == ["/check", "/visits"]


def test_extra_fields_are_left_as_they_came(rig, show):
    extras = "<input name=tenant value=acme><select name=lang><option>de<option selected>en</select>"
    site = show(routes(PLAIN.replace(SECRET, f"{extras}{SECRET}<input type=checkbox name=remember>")))
    rig.log_in(site)
    assert site.got("/check")[0].form == {"user": USER, "tenant": "acme", "lang": "en", "pass": PASSWORD}


@pytest.mark.parametrize("make", CODE_FORMS)
def test_one_time_code(rig, show, make):
    def check_code(request):
        code = request["seen"].body.decode().replace("code=", "").replace("&", "")
        return redirect("/home") if pyotp.TOTP(KEY).verify(code, valid_window=1) else CODE_FORMS[make]

    asking = "<h1>Two-factor login</h1>" + CODE_FORMS[make]
    site = show(routes(PLAIN, then="/ask") | {"/ask": asking, "/code": check_code})
    with pytest.raises(UserError, match="--totp-secret"):
        rig.log_in(site)
    assert rig.log_in(site, totp_secret="jbsw y3dp ehpk 3pxp") == "/home"
    assert len(site.got("/code")) == 1


def test_single_sign_on_through_another_host(rig, show, serve):
    site = show({})
    consent = f"<p>Stay signed in?<form method=post action={site.url}/back><button>Yes</button></form>"
    provider = serve(routes(FORMS["in two pages"], then="/ask") | {"/ask": consent}, host="127.0.0.2")
    site.routes |= {
        "/": lambda _: redirect(provider.url),
        "/back": lambda _: redirect("/home", "app=1"),
        "/home": "Hi",
    }
    assert rig.log_in(site, header=("X-Key: private",)) == "/home"
    assert not any("X-Key" in seen.headers for seen in provider.seen)


def test_tokens_in_storage_reach_other_tabs_and_the_saved_state(rig, show):
    keep = """() => { localStorage.a = 1; sessionStorage.b = 2; const opening = indexedDB.open('auth');
    opening.onupgradeneeded = () => opening.result.createObjectStore('keys').put('in-the-database', 'c');
    opening.onsuccess = () => { document.body.textContent = 'Hello'; history.pushState(0, '', '/app') } }"""
    site = show(routes(SEND + FORMLESS.replace("send(document)", f'"send(document, {keep})"')))
    assert rig.log_in(site) == "/app"
    assert rig.run(rig.evaluate(site.url + "/home", "localStorage.a + sessionStorage.b")) == "12"
    assert "in-the-database" in json.dumps(rig.cookies.state)


def test_a_page_with_no_form_is_named(rig, show):
    with pytest.raises(UserError, match="No login form was found"):
        rig.log_in(show({"/": "<h1>Brochure</h1>"}))


def test_the_users_own_script(rig, show, tmp_path):
    site, script = show(routes(PLAIN)), tmp_path / "login.py"
    steps = [f"fill('[name=user]', {USER!r})", f"fill('[name=pass]', {PASSWORD!r})", "click('button')"]
    text = "async def login(page):\r\n" + "".join(f"    await page.{step}\r\n" for step in steps)
    script.write_text(text, "utf-8-sig")
    assert rig.log_in(site, login_script=str(script), password="") == "/home"

    script.write_text("async def login(page):\n    1 / 0\n")
    with pytest.raises(UserError, match=r"login\.py, line 2.*ZeroDivisionError"):
        rig.log_in(site, login_script=str(script))
    script.write_text("def login(page): pass\n")
    with pytest.raises(UserError, match="async def login"):
        rig.log_in(site, login_script=str(script))
