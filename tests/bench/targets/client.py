"""The visitor with which the benchmark signs in."""

from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener


class Client:
    def __init__(self, origin):
        self.origin = origin
        self.headers = {}  # sent with every request, such as a bearer token
        self.memo = {}  # for the target's own use; it lasts as long as the session
        self._cookies = HTTPCookieProcessor()
        self._opener = build_opener(self._cookies, ProxyHandler({}))

    def open(self, path, body=None, headers=None, method=None):
        """The response, after redirects. With a `body` it is a POST, form-encoded unless `headers` differ."""
        data = body.encode() if isinstance(body, str) else body
        request = Request(self.origin + path, data, self.headers | (headers or {}), method=method)
        return self._opener.open(request, timeout=30)

    def fetch(self, path, body=None, headers=None, method=None):
        """The response's text. An error status raises OSError."""
        with self.open(path, body, headers, method) as response:
            return response.read().decode(errors="replace")

    @property
    def cookies(self):
        return {cookie.name: cookie.value for cookie in self._cookies.cookiejar}

    @property
    def cookie(self):
        return "; ".join(f"{name}={value}" for name, value in self.cookies.items())
