"""A site that is crawled by its address, under a Host header with its name.

As a reverse proxy would, we show the explorer the address wherever the site writes its name, and the site its
name wherever the explorer writes the address. So scope, cookies and the log know the site by one origin.
"""

import re
from urllib.parse import urlsplit

from mitmproxy import http

from addon.protocol.policy import Policy
from addon.proxy.flow_state import FlowResult
from addon.proxy.flows import is_readable, plain_request
from addon.proxy.stubs import replace_body
from dedup.request import header_value
from dedup.urls import DEFAULT_PORTS, HTTP_SCHEMES, Origin, origin_of

_WITH_URLS = (b"location", b"content-location", b"refresh", b"link", b"content-security-policy")
_COOKIE_DOMAIN = re.compile(rb";\s*domain\s*=[^;]*", re.IGNORECASE)


class VirtualHost:
    def __init__(self, authority: str) -> None:
        parts = urlsplit(f"//{authority}")
        self._authority, self._name, self._port = authority, parts.hostname or "", parts.port
        name = re.escape(self._name).encode()
        self._mention = re.compile(
            rb"(?:\b(https?|wss?):)?(?://|\\/\\/)(%s(?::(\d{1,5}))?)(?![\w@-]|\.\w)" % name, re.IGNORECASE
        )

    @classmethod
    def of(cls, policy: Policy) -> "VirtualHost | None":
        authority = header_value(policy.headers, "host")
        return cls(authority) if origin_of(f"http://{authority}") else None

    def show_name(self, request: http.Request) -> None:
        """Servers compare these headers with Host before they accept a form."""
        if site := self._site(request):
            address = f"{site.scheme}://{site.authority}"
            for name in ("origin", "referer"):
                value = request.headers.get(name, "")
                if f"{value}/".startswith(f"{address}/"):
                    request.headers[name] = f"{site.scheme}://{self._authority}{value.removeprefix(address)}"

    def show_address(self, request: http.Request, response: http.Response) -> None:
        if not (site := self._site(request)):
            return
        response.headers.fields = tuple(
            (name, self._field(name.lower(), value, site)) for name, value in response.headers.fields
        )
        answer = FlowResult.of(response, response.raw_content)
        is_text = is_readable("", answer.content_type) and not answer.content_type.endswith("gzip")
        if is_text and (body := self._text(answer.body, site)) != answer.body:
            replace_body(response, body)

    def _site(self, request: http.Request) -> Origin | None:
        site = origin_of(plain_request(request).url)
        return site if site and site.host != self._name else None

    def _field(self, name: bytes, value: bytes, site: Origin) -> bytes:
        if name == b"set-cookie":
            return _COOKIE_DOMAIN.sub(b"", value)
        return self._text(value, site) if name in _WITH_URLS else value

    def _text(self, text: bytes, site: Origin) -> bytes:
        def by_address(mention: re.Match[bytes]) -> bytes:
            scheme = HTTP_SCHEMES[mention[1].lower().decode()] if mention[1] else site.scheme
            port = int(mention[3] or DEFAULT_PORTS[scheme])
            if scheme == site.scheme and port == (self._port or DEFAULT_PORTS[scheme]):
                port = site.port
            return mention[0].removesuffix(mention[2]) + Origin(scheme, site.host, port).authority.encode()

        return self._mention.sub(by_address, text)
