"""An application with SQL injections in every kind of input, behind a login and one-time tokens."""

import base64
import json
import secrets
import sqlite3
from collections import Counter
from urllib.parse import unquote

from aiohttp import web

from dedup import Request, parameters
from tests.sites.server import html

LOGIN = ("--username", "ann", "--password", "ann-secret")
_FILTER = '{"name":"pen"}'
_PACKED = base64.b64encode(_FILTER.encode()).decode().replace("=", "%3D")
# The route of each injection, and its input.
POINTS = {
    "/item": "id",
    "/lookup": "name",
    "/search": "q",
    "/api/search": "q",
    "/find": "q",
    "/parts/": "#1*",
    "/shelf": "shelf",
    "/reports/search": "q",
    "/api/query": "q",
    "/notes/1/edit": "title",
    "/list": "filter",
    "/view": "state",
}
_HOME = f"""<h1>Ledger</h1><a href=/item?id=1>Item</a> <a href=/lookup?name=pen&amp;lang=en>Lookup</a>
<a href=/parts/1>One</a> <a href=/parts/2>Two</a> <a href=/shelf>Shelf</a> <a href=/reports>Reports</a>
<a href=/notes/1>Note</a> <a href=/list?filter=%7B%22name%22%3A%22pen%22%7D>List</a> <a href=/live>Live</a>
<a href=/view?state={_PACKED}>View</a> <a href=/about?lang=en>About</a> <a href=/logout>Log out</a>
<a href=/items/1/delete>Delete</a>
<form method=post action=/search role=search>
<input type=search name=q value=pen><button>Search</button></form>
<form method=post action=/comments/add><input name=text><button>Add comment</button></form>"""
_LIVE = """<h1>Live</h1><script>
const post = (path, headers) => fetch(path, {method: 'POST', body: JSON.stringify({q: 'pen'}),
  headers: {'Content-Type': 'application/json', ...headers}});
post('/api/search');
fetch('/api/ticket').then(r => r.json()).then(t => post('/api/query', {'X-CSRF-Token': t.value}));
</script>"""
_SIGN_IN = "<form method=post action=/login><input name=user><input type=password name=pass><button>Sign in"


class Ledger:
    def __init__(self, serve, **options):
        self.lifetime = 10**9  # requests of a session
        self.sessions = {}
        self.tokens = {}  # the one that each session may use next
        self.refused = Counter()
        self.closed = False  # to logins
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.executescript(
            "CREATE TABLE items (id, name); INSERT INTO items VALUES (1, 'pen'), (2, 'ink'), (3, 'pad')"
        )
        self.site = serve({"*": self._handle}, **options)
        self.url = self.site.url

    def _handle(self, request):
        seen, key = request["seen"], request.cookies.get("sid", "")
        if seen.path == "/login":
            return self._log_in(seen)
        if self.sessions.get(key, 0) <= 0:
            return web.Response(status=302, headers={"Location": "/login"})
        self.sessions[key] -= 1
        sent = Request(seen.method, self.url + seen.target, tuple(seen.headers.items()), seen.body)
        values = {name: value for _, name, value in parameters(sent)}
        if seen.path in ("/find", "/reports/search", "/api/query", "/notes/1/edit"):
            token = values.get("csrf_token") or seen.headers.get("X-CSRF-Token")
            if not token or token != self.tokens.pop(key, None):
                self.refused[seen.path] += 1
                return web.Response(status=403, text="Bad token")
        try:
            return self._answer(seen, values, key)
        except (sqlite3.Error, ValueError, LookupError, TypeError):
            return html("<h1>Something went wrong</h1>", status=500)

    def _log_in(self, seen):
        user = seen.form.get("user", "")
        if self.closed or seen.form.get("pass") != f"{user}-secret":
            return _SIGN_IN
        self.sessions[key := f"{user}.{secrets.token_hex(12)}"] = self.lifetime
        response = web.Response(status=303, headers={"Location": "/"})
        response.set_cookie("sid", key)
        response.set_cookie("shelf", "1")
        return response

    def _token(self, key):
        self.tokens[key] = secrets.token_hex(12)
        return self.tokens[key]

    def _form(self, key, action, field, button, more=""):
        hidden = f"<input type=hidden name=csrf_token value={self._token(key)}>"
        return f"<form method=post action={action} {more}>{hidden}<input {field}><button>{button}</button></form>"  # noqa: E501

    def _rows(self, condition):
        rows = self._db.execute(f"SELECT id, name FROM items WHERE {condition}").fetchall()
        return "<h1>Stock</h1><ul>" + "".join(f"<li>In stock: {name}, number {id}" for id, name in rows)

    def _answer(self, seen, values, key):
        search = "type=search name=q value=pen"
        match seen.path:
            case "/":
                return _HOME
            case "/live":
                return _LIVE
            case "/api/ticket":
                return web.json_response({"value": self._token(key)})
            case "/reports":
                return self._form(key, "/reports/search", search, "Search") + "<a href=/finder>Finder</a>"
            case "/finder":
                return self._form(key, "/find", search, "Search", "enctype=multipart/form-data")
            case "/notes/1":
                return self._form(key, "/notes/1/edit", "name=title value=pen", "Save")
            case "/item":
                return self._rows(f"id = {values['id']}")
            case "/shelf":
                cookies = dict(pair.split("=", 1) for pair in seen.headers["Cookie"].split("; "))
                return self._rows(f"id = {unquote(cookies['shelf'])}")
            case "/list":
                return self._rows(f"name = '{json.loads(values['filter'])['name']}'")
            case "/view":
                return self._rows(f"name = '{json.loads(base64.b64decode(values['state']))['name']}'")
            case path if path.startswith("/parts/"):
                return self._rows(f"id = {path[7:]}")
            case path if path in POINTS:
                return self._rows(f"name = '{values[POINTS[path]]}' OR id = 3")
        return "<p>Nothing here depends on you."
