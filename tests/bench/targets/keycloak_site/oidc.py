"""Signs in as Keycloak's consoles do: the login form, then a code with PKCE for each token."""

import base64
import hashlib
import html
import json
import re
import secrets
from http.cookiejar import DefaultCookiePolicy
from urllib.parse import parse_qs, urlencode, urlsplit

from tests.bench.targets.base import PASSWORD

_ENDPOINTS = "/realms/master/protocol/openid-connect"
ADMIN, ACCOUNT = "security-admin-console", "account-console"
_HOMES = {ADMIN: "/admin/master/console/", ACCOUNT: "/realms/master/account/"}


class _Policy(DefaultCookiePolicy):
    def set_ok(self, cookie, request):
        # One answer both sets and ends this cookie. If it were kept, its end would look like a sign-out.
        return cookie.name != "KC_RESTART" and super().set_ok(cookie, request)


def keep_cookies(client):
    """Keycloak marks them Secure on loopback, where browsers send them over plain HTTP too."""
    client._cookies.cookiejar.set_policy(_Policy(secure_protocols=("http",)))


def code(client, console, username=None):
    """The fields that buy a token. Without a username the client's cookies must hold a session."""
    verifier = secrets.token_urlsafe(48)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
    fields = {"client_id": console, "redirect_uri": client.origin + _HOMES[console]}
    query = {"response_type": "code", "scope": "openid", "code_challenge_method": "S256", **fields}
    with client.open(f"{_ENDPOINTS}/auth?{urlencode({**query, 'code_challenge': challenge})}") as answer:
        landed, page = answer.url, answer.read().decode()
    if username and (form := re.search(r'<form id="kc-form-login"[^>]* action="([^"]+)"', page)):
        action = html.unescape(form[1]).removeprefix(client.origin)
        with client.open(action, urlencode({"username": username, "password": PASSWORD})) as answer:
            landed = answer.url
    return {**fields, "code": parse_qs(urlsplit(landed).query)["code"][0], "code_verifier": verifier}


def logout_form(client):
    """The one-use fields of the page that asks whether to sign out."""
    page = client.fetch(f"{_ENDPOINTS}/logout")
    patterns = {"tab_id": r"tab_id=([\w-]+)", "session_code": r'name="session_code" value="([^"]+)"'}
    return {name: re.search(pattern, page)[1] for name, pattern in patterns.items()}


def grant(client, grant_type, **fields):
    return json.loads(client.fetch(f"{_ENDPOINTS}/token", urlencode({"grant_type": grant_type, **fields})))
