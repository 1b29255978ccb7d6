"""The shop's server."""

import json
import sqlite3
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import parse_qsl, urlsplit

from explorer.errors import UserError

_NETS = ("Gill net", "Seine net", "Cast net", "Trammel net", "Fyke net", "Landing net")
_PRODUCTS = [(number, f"{_NETS[number % len(_NETS)]}, size {number}") for number in range(1, 41)]


def _query(sql: str, *values: str) -> list[tuple[int, str]]:
    """Each request gets a fresh database, so nothing that is injected lasts."""
    db = sqlite3.connect(":memory:")
    try:
        db.execute("CREATE TABLE products (id INTEGER, name TEXT)")
        db.executemany("INSERT INTO products VALUES (?, ?)", _PRODUCTS)
        return db.execute(sql, values).fetchall()
    finally:
        db.close()


def _page(body: str) -> str:
    return f"<!doctype html><meta charset=utf-8><title>Net shop</title><a href='/'>Net shop</a>{body}"


def _listing(products: list[tuple[int, str]]) -> str:
    links = (f"<li><a href='/product?id={escape(str(id))}'>{escape(str(name))}</a>" for id, name in products)
    return _page(f"<ul>{''.join(links)}</ul>")


def _template(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _render(path: str, query: dict[str, str]) -> str | None:
    match path:
        case "/":
            return _page(_template("home.html"))
        case "/catalogue":
            return _listing(_PRODUCTS)
        case "/search":
            return _listing(_query("SELECT * FROM products WHERE instr(name, ?)", query.get("q", "")))
        case "/product":
            # The planted injection.
            rows = _query(f"SELECT * FROM products WHERE id = {query.get('id', '0')}")
            return _page(
                "".join(f"<h1>{escape(str(name))}</h1>" for _, name in rows) + _template("product.html")
            )
        case "/offers" | "/shipping" | "/feedback" | "/newsletter" | "/sign-out":
            return _page("<p>Thank you.")
    return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _answer(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        if url.path.startswith("/api/"):
            self._send(200, "application/json", json.dumps({"ok": True}))
            return
        try:
            page = _render(url.path, dict(parse_qsl(url.query)))
        except sqlite3.Error as error:
            self._send(500, "text/html", _page(f"<p>sqlite3.OperationalError: {escape(str(error))}"))
        else:
            self._send(200 if page else 404, "text/html", page or _page("<p>No such page."))

    do_GET = do_POST = do_PUT = do_DELETE = _answer

    def _send(self, status: int, content_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients hang up all the time."""


@contextmanager
def open_shop(port: int = 0, tls: ssl.SSLContext | None = None) -> Iterator[str]:
    """Serves the shop in a thread, and gives its URL."""
    try:
        server = _Server(("127.0.0.1", port), _Handler)
    except OSError as error:
        raise UserError(f"The shop cannot listen on port {port}: {error.strerror}.") from None
    with server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
