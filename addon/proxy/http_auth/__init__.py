"""HTTP authentication: the proxy answers a server's challenges for the browser and the HTTP client alike."""

from addon.proxy.http_auth.authenticator import SIGNED, Authenticator
from addon.proxy.http_auth.challenges import strongest_scheme

__all__ = ["SIGNED", "Authenticator", "strongest_scheme"]
