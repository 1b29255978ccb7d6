"""A loopback server that answers with the very bytes that it is given, as no web framework would."""

import socket
import socketserver
import struct
import threading
from contextlib import suppress

CLOSE, RESET = object(), object()


def plain(body, status="200 OK", headers=""):
    body = body.encode() if isinstance(body, str) else body
    headers = headers if "Content-Type" in headers else f"{headers}Content-Type: text/html\r\n"
    return f"HTTP/1.1 {status}\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


class RawSite(socketserver.ThreadingTCPServer):
    """`routes` maps a path, or "*", to bytes or to steps: bytes, a function to call, CLOSE or RESET."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, routes):
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.routes = routes
        self.targets = []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.port = self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, connection, _):
        with suppress(OSError), connection, connection.makefile("rb") as reader:
            while line := reader.readline():
                while reader.readline().strip():
                    pass
                self.targets.append(target := line.split()[1].decode())
                steps = self.routes.get(target.partition("?")[0], self.routes.get("*", plain("Here")))
                for step in [steps] if isinstance(steps, bytes) else steps:
                    if step is RESET:
                        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    if step in (CLOSE, RESET):
                        return
                    step() if callable(step) else connection.sendall(step)
