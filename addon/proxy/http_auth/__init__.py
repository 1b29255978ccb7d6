"""HTTP authentication: the proxy answers a server's challenges for the browser and the HTTP client alike."""

from addon.proxy.http_auth.authenticator import Authenticator
from addon.proxy.http_auth.challenges import strongest_scheme

__all__ = ["Authenticator", "strongest_scheme"]
