"""Makes the Authorization header of each scheme. Only a crawl that meets a scheme imports its library."""

import base64
import struct
from types import SimpleNamespace
from typing import Any, cast

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from mitmproxy import connection, http

from addon.protocol.policy import HttpLogin
from addon.proxy.http_auth.challenges import Challenge


class Unanswerable(Exception):
    """The server wants a variant of its scheme that we do not speak."""


def basic(login: HttpLogin) -> str:
    return "Basic " + base64.b64encode(f"{login.name}:{login.password}".encode()).decode()


class Digest:
    """Signs any number of requests with the nonce of one challenge."""

    def __init__(self, login: HttpLogin, challenge: Challenge) -> None:
        import httpx

        self._name, self._auth = login.name, httpx.DigestAuth(login.name, login.password)
        fields = ", ".join(f'{name}="{value}"' for name, value in challenge.parameters.items())
        request = httpx.Request("GET", "http://gillnet.invalid")
        try:
            steps = self._auth.auth_flow(request)
            next(steps)
            headers = [(b"WWW-Authenticate", f"Digest {fields}".encode())]
            steps.send(httpx.Response(401, headers=headers, request=request))
        except (httpx.ProtocolError, KeyError, NotImplementedError, ValueError):
            raise Unanswerable from None
        self._auth._nonce_count = 1  # the first signature was for nobody, and strict servers count them

    def sign(self, request: http.Request) -> str:
        # The server compares the target byte by byte, and a URL of httpx would respell it.
        url = SimpleNamespace(raw_path=request.data.path)
        unsigned = SimpleNamespace(method=request.method, url=url, headers={})
        header: str = next(self._auth.auth_flow(cast(Any, unsigned))).headers["Authorization"]
        quoted = self._name.replace("\\", "\\\\").replace('"', '\\"')
        return header.replace(f'username="{self._name}"', f'username="{quoted}"', 1)


class Handshake:
    """NTLM, by itself or inside Negotiate. All its steps must be on one connection."""

    def __init__(self, login: HttpLogin, scheme: str, host: str) -> None:
        import spnego

        self._scheme = scheme
        self._context = spnego.client(login.name, login.password, host, "HTTP", protocol=scheme.lower())

    def step(self, token: str, server: connection.Server) -> str:
        from spnego.channel_bindings import GssChannelBindings
        from spnego.exceptions import SpnegoError

        bindings = GssChannelBindings(application_data=_end_point(server)) if server.tls else None
        try:
            answer = self._context.step(base64.b64decode(token) or None, channel_bindings=bindings)
        except (SpnegoError, ValueError, LookupError, struct.error):
            answer = None
        if not answer:
            raise Unanswerable
        return f"{self._scheme} {base64.b64encode(answer).decode()}"


def _end_point(server: connection.Server) -> bytes:
    """The channel binding of RFC 5929, which IIS demands under Extended Protection."""
    certificate = x509.load_pem_x509_certificate(server.certificate_list[0].to_pem())
    algorithm = certificate.signature_hash_algorithm
    if algorithm is None or isinstance(algorithm, hashes.MD5 | hashes.SHA1):
        algorithm = hashes.SHA256()
    return b"tls-server-end-point:" + certificate.fingerprint(algorithm)
