"""What the requests of single sign-on look like: OAuth 2, OpenID Connect, SAML, WS-Federation and CAS."""

import re

from addon.scope.rules import Scope
from dedup import Request, parameters
from dedup.urls import origin_of, path_of

_SIGNS_OUT = re.compile(r"(sign|log)[_-]?(out|off)|end[_-]?session|revo[kc]|\bslo\b", re.IGNORECASE)
_SIGNS_IN = re.compile(r"(sign|log)[_-]?(in|on)|auth(?!or(?!i[sz]))|\b(sso|cas|idp)\b", re.IGNORECASE)
_RETURNS = ("redirect_uri", "service", "wreply")
# Discovery, keys, the user's claims, and the frames that watch the provider's session.
_SUPPORTING = re.compile(
    r"/\.well-known/(openid-configuration|oauth-authorization-server|jwks)"
    r"|/(openid[\w-]*|oidc|oauth2?|connect)/(.*/)?(user_?info|certs|jwks|3p-cookies|[\w-]*iframe|check_?session)\b",
    re.IGNORECASE,
)


def fields_of(request: Request) -> dict[str, str]:
    return {each.name: each.value for each in parameters(request)}


def address_of(url: str) -> str:
    return url.partition("#")[0].partition("?")[0].rstrip("/")


def is_authorization(request: Request, scope: Scope) -> bool:
    """Whether it asks a provider who the user is, on behalf of the application in scope."""
    if _SIGNS_OUT.search(path_of(request.url)):
        return False
    fields = fields_of(request)
    is_oauth = "client_id" in fields and not fields.keys().isdisjoint(("response_type", "request_uri"))
    is_standard = is_oauth or "SAMLRequest" in fields or fields.get("wa") == "wsignin1.0"
    if scope.contains(request.url):
        back = return_address(request)
        return is_standard and (not origin_of(back) or _is_ours(back, scope))
    returns = any(_is_ours(value, scope) for value in fields.values())
    return is_standard or (returns and bool(_SIGNS_IN.search(address_of(request.url))))


def return_address(request: Request) -> str:
    fields = fields_of(request)
    return next((fields[name] for name in _RETURNS if name in fields), "")


def supports_sign_on(url: str) -> bool:
    return bool(_SUPPORTING.search(path_of(url)))


def _is_ours(url: str, scope: Scope) -> bool:
    origin = origin_of(url)
    return origin is not None and scope.reaches(origin)
