"""A site behind a login, whose sessions can expire, in the ways that real sites show it."""

import secrets

from aiohttp import web

from tests.sites.server import html

USER, PASSWORD = "ann@example.test", "pä55 &word"
LOGIN = ("--username", USER, "--password", PASSWORD)
FORM = """<h1>Welcome</h1>{message}<form method=post action=/login><input type=hidden name=realm value=staff>
<input name=user><input type=password name=pass><button>Sign in</button></form><a href=/help>Help</a>"""
SECTIONS = ("billing", "orders", "people", "reports", "stock", "tickets", "vendors", "wiki")
TOPICS = ("summary", "history", "overview", "calendar")

APP = """<div id=app></div><script>
const api = async (path, options = {}) => {
  const answer = await fetch(path, {...options, headers: {Authorization: `Bearer ${STORE.jwt}`}});
  if (answer.status == 401 && path != '/api/admin') { delete STORE.jwt; location.hash = '#/login'; }
  return answer.ok && answer.json();
};
async function signIn() {
  const body = new URLSearchParams({user: u.value, pass: p.value});
  const answer = await fetch('/api/login', {method: 'POST', body});
  if (!answer.ok) return void (said.textContent = 'Wrong name or password');
  STORE.jwt = (await answer.json()).jwt;
  location.hash = '#/home';
}
async function show() {
  const view = location.hash.slice(2);
  if (view == 'login')
    return void (app.innerHTML = `<input id=u placeholder=Email><input id=p type=password>
      <button onclick=signIn()>Log in</button><p id=said>`);
  if (!STORE.jwt) return void (location.hash = '#/login');
  const data = await api(`/api/${view || 'home'}`);
  if (data) app.innerHTML = data.links.map(name => `<a href="#/${name}">${name}</a>`).join(' ') +
    data.topics.map(name => `<button onclick="api('/api/${view}/${name}')">${view} ${name}</button>`)
      .join('');
}
const never = () => fetch('/api/unlinked');
onhashchange = show; show(); STORE.jwt && api('/api/admin');
</script>"""


class Members:
    """`refusal` is redirect, 401, form or public. With `storage`, a single-page app keeps its token there."""

    def __init__(self, serve, refusal="redirect", lifetime=10**6, storage="", **options):
        self.refusal, self.lifetime, self.storage = refusal, lifetime, storage
        self.sessions = {}  # how many more requests each is good for
        self.logins = 0
        self.served = set()
        self.notes = []
        self.site = serve({"*": self._handle}, **options)
        self.url = self.site.url

    def open_session(self):
        self.logins += 1
        key = secrets.token_hex(12)
        self.sessions[key] = self.lifetime
        return key

    def _handle(self, request):
        path, seen = request.path, request["seen"]
        key = request.headers.get("Authorization", "")[7:] if self.storage else request.cookies.get("sid")
        if path.endswith("/login"):
            self.sessions.pop(key, None)  # as on sites where the login page ends the session
            return self._log_in(seen)
        if path == "/help":
            return "<p>Ask at the desk"
        if self.storage and path == "/":
            return APP.replace("STORE", self.storage)
        if self.sessions.get(key, 0) <= 0:
            return self._refuse(path)
        self.sessions[key] -= 1
        if path.endswith("/admin"):
            return web.Response(status=401)
        self.served.add(path)
        return self._api(path) if self.storage else self._page(seen, key)

    def _log_in(self, seen):
        if seen.method == "GET":
            return FORM.format(message="")
        if (seen.form.get("user"), seen.form.get("pass")) != (USER, PASSWORD):
            wrong = FORM.format(message="<p>Wrong name or password")
            return html(wrong, status=401 if self.storage else 200)
        if self.storage:
            return web.json_response({"jwt": self.open_session()})
        return web.Response(
            status=303, headers={"Location": "/desk", "Set-Cookie": f"sid={self.open_session()}"}
        )

    def _refuse(self, path):
        if self.storage or self.refusal == "401":
            return web.Response(status=401)
        if self.refusal == "public":
            return "<nav><a href=/help>help</a> <a href=/login>login</a>"
        if self.refusal == "form":
            return FORM.format(message="<p>Your session has ended")
        return web.Response(status=302, headers={"Location": f"/login?next={path}"})

    def _api(self, path):
        home = path == "/api/home"
        return web.json_response({"links": SECTIONS if home else [], "topics": [] if home else TOPICS})

    def _page(self, seen, key):
        token = f"{key[::-1]}+/="
        if seen.method == "POST":
            if seen.form.get("csrf_token") != token:
                return web.Response(status=403)
            self.notes.append((seen.path, seen.form))
            return web.Response(status=303, headers={"Location": "/notes"})
        if seen.path == "/desk":
            names = (*SECTIONS, "notes", "admin", "login", "logout")
            return "<nav>" + "".join(f"<a href=/{name}>{name}</a> " for name in names)
        if seen.path == "/notes":
            hidden = f"<input type=hidden name=csrf_token value='{token}'>"
            return (
                f"<form method=post action=/notes/add>{hidden}<input name=text>"
                "<button>Add note</button></form>"
                f"<form method=post action=/notes/7/edit>{hidden}<input name=text value=Old>"
                "<button>Save</button></form>"
            )
        if seen.path[1:] in SECTIONS:
            return "<ul>" + "".join(f"<li><a href={seen.path}/{name}>{name}</a>" for name in TOPICS)
        return f"<article><h2>{seen.path}</h2></article>"
