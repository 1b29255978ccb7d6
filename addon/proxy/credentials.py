"""Keeps the client certificate, typed cookies and the upstream proxy's password from other servers."""

from weakref import WeakSet

from mitmproxy import connection, ctx, http, tls

from addon.protocol.policy import Policy
from addon.proxy.compat import start_tls_without_certificate
from addon.proxy.flows import plain_request
from addon.scope.rules import Scope, adoptable
from dedup.urls import Origin, origin_of


class Tunnels:
    """The clients that have sent CONNECT. What they send next goes to the server as it is."""

    def __init__(self) -> None:
        self._clients: WeakSet[connection.Client] = WeakSet()

    def add(self, client: connection.Client) -> None:
        self._clients.add(client)

    def remove_proxy_password(self, flow: http.HTTPFlow) -> None:
        """mitmproxy adds it to every plain request, even one in a tunnel, as a browser sends ws://."""
        if flow.client_conn in self._clients and ctx.options.upstream_auth:
            flow.request.headers.pop("proxy-authorization", None)


class Credentials:
    """A server has a right to them if any part of it is in scope."""

    def __init__(self, policy: Policy, follow_moves: bool = False) -> None:
        """`follow_moves`: so has a start URL's twin on https or www., which nobody adopts for a person."""
        self._scope = Scope(policy)
        self._moving = policy.origins if follow_moves else ()
        self._cookies = frozenset(policy.typed_cookies)
        self._cookie_hosts = {origin.host for origin in map(origin_of, policy.origins) if origin}
        self._matched: set[Origin] = set()  # a regular expression for whole URLs names no server

    def request(self, flow: http.HTTPFlow) -> None:
        if not (self._cookies or ctx.options.client_certs):
            return
        url = plain_request(flow.request).url
        if not (origin := origin_of(url)) or self._is_entitled(origin):
            return
        if self._scope.contains(url):
            self._matched.add(origin)
        elif origin.host in self._cookie_hosts:  # a browser sends a host's cookies to all its ports
            self._remove_typed_cookies(flow.request.headers)

    def start_tls(self, data: tls.TlsData) -> None:
        """The server may also be an upstream proxy."""
        assert data.conn.address  # type: ignore[attr-defined]
        host, port = data.conn.address[:2]  # type: ignore[attr-defined]
        if ctx.options.client_certs and not self._is_entitled(
            Origin("https", host.lower().rstrip("."), port)
        ):
            start_tls_without_certificate(data)

    def _is_entitled(self, origin: Origin) -> bool:
        return (
            origin in self._matched
            or self._scope.reaches(origin)
            or any(adoptable(start, f"{origin.scheme}://{origin.authority}") for start in self._moving)
        )

    def _remove_typed_cookies(self, headers: http.Headers) -> None:
        pairs = [pair.strip() for line in headers.get_all("cookie") for pair in line.split(";")]
        kept = "; ".join(pair for pair in pairs if pair.partition("=")[0] not in self._cookies)
        headers.set_all("cookie", [kept] if kept else [])
