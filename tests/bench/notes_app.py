"""A small application for the scorer's tests: notes in SQLite, behind a session and an anti-CSRF token."""

import contextlib
import secrets
import socket
import sqlite3
import threading
from urllib.parse import parse_qsl
from wsgiref.simple_server import WSGIRequestHandler, make_server

from tests.bench.targets.base import USERNAME, Target

# Each handler's statement, which is given the request's parameters.
HANDLERS = {
    "/list": "SELECT * FROM notes",
    "/show": "SELECT * FROM notes WHERE id = :id",
    "/add": "INSERT INTO notes (text) VALUES (:text)",
    "/save": "UPDATE notes SET text = :text WHERE id = :id",
    "/tidy": "DELETE FROM notes WHERE id = :id",
    "/leave": "DELETE FROM sessions",
    "/lock": "DROP TABLE sessions",
}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _answer(database, environ):
    path, session = environ["PATH_INFO"], environ.get("HTTP_COOKIE", "").removeprefix("session=")
    body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)).decode()
    given = dict(parse_qsl(f"{environ['QUERY_STRING']}&{body}"))
    if path == "/login":
        database.execute("INSERT INTO sessions VALUES (?)", [session := secrets.token_hex()])
        return "200 OK", [("Set-Cookie", f"session={session}")]
    if path not in HANDLERS:
        return "404 Not Found", []
    notes = [("X-Bench-Handler", path)]
    known = database.execute("SELECT 1 FROM sessions WHERE id = ?", [session]).fetchone()
    if not known or (environ["REQUEST_METHOD"] == "POST" and given.get("token") != session):
        return "403 Forbidden", notes
    try:
        changed = database.execute(HANDLERS[path], given).rowcount
    except sqlite3.ProgrammingError:
        return "400 Bad Request", notes
    if path == "/save" and not changed:
        return "404 Not Found", notes
    return "200 OK", [*notes, ("X-Bench-Writes", "notes" if path in ("/add", "/save", "/tidy") else "")]


class _Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


class Notes(Target):
    name = "notes_app"
    sealed = False

    def __init__(self, state):
        super().__init__()
        self.port, self._state = free_port(), state

    @contextlib.contextmanager
    def fresh_state(self):
        (state := self._state / secrets.token_hex()).mkdir()
        with contextlib.closing(sqlite3.connect(state / "db.sqlite3")) as database:
            database.executescript(
                "CREATE TABLE sessions (id TEXT PRIMARY KEY);"
                "CREATE TABLE notes (id INTEGER PRIMARY KEY, text);"
                "INSERT INTO notes (text) VALUES ('one'), ('two'), ('three')"
            )
        yield state

    @contextlib.contextmanager
    def serve(self, state, origin):
        def application(environ, start_response):
            with contextlib.closing(sqlite3.connect(state / "db.sqlite3")) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                status, headers = _answer(database, environ)
            start_response(status, headers)
            return [status.encode()]

        with make_server("127.0.0.1", self.port, application, handler_class=_Quiet) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()

    def log_in(self, client, username=USERNAME):
        client.fetch("/login")

    def tokens(self, client, request):
        return {"token": client.cookies["session"]}

    def routes(self, state, client):
        return set(HANDLERS)
