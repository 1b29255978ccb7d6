"""An OpenID provider, and a single-page application that uses it in the ways that the usual libraries do."""

import asyncio
import base64
import hashlib
import json
import secrets
from urllib.parse import urlencode

from aiohttp import web

from tests.sites.members import PASSWORD, USER

VIEWS = ("billing", "orders", "people", "reports", "stock", "tickets")
CALLS = {f"/api/v2/{view}/totals" for view in VIEWS}
FORM = "<form method=post><input name=user><input type=password name=pass><button>Sign in</button></form>"

APP = """<nav></nav><main>Loading…</main><script>
const {provider, mode, keep, shared} = CONFIG, store = keep ? window[keep] : {};
const random = () => crypto.randomUUID(), main = document.querySelector('main');
const redirect_uri = location.origin + (mode == 'fragment' ? location.pathname : '/callback');
async function authorization(more) {
  const state = random(), verifier = random();
  const hash = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(verifier));
  (shared ? localStorage : sessionStorage).setItem('auth.trip', JSON.stringify([state, verifier, location.pathname]));
  return `${provider}/authorize?` + new URLSearchParams({client_id: 'portal', response_type: 'code', state,
    response_mode: mode, redirect_uri, code_challenge: btoa(String.fromCharCode(...new Uint8Array(hash))), ...more});
}
async function grant(fields) {
  const answer = await fetch(`${provider}/token`, {method: 'POST', body: new URLSearchParams(fields)});
  if (answer.ok) store.tokens = JSON.stringify(await answer.json());
  return answer.ok;
}
async function redeem(back) {
  const place = shared ? localStorage : sessionStorage;
  const [state, code_verifier, path] = JSON.parse(place.getItem('auth.trip'));
  place.removeItem('auth.trip');
  if (state != back.state || !await grant({grant_type: 'authorization_code', code: back.code, code_verifier}))
    throw (main.textContent = 'Something went wrong');
  history.replaceState(null, '', path);
}
async function signOn() {
  const back = window.posted ?? Object.fromEntries(new URLSearchParams(location.hash.slice(1) || location.search));
  if (back.code) return redeem(back);
  if (store.tokens) return;
  if (mode == 'web_message') {
    const frame = Object.assign(document.createElement('iframe'), {hidden: true});
    frame.src = await authorization({prompt: 'none'});
    const answer = await new Promise((resolve, reject) => {
      onmessage = (event) => resolve(event.data);
      setTimeout(reject, 10000);
      document.body.append(frame);
    });
    frame.remove();
    if (answer.code) return redeem(answer);
  }
  location.assign(await authorization(mode == 'web_message' ? {response_mode: 'query'} : {}));
  await new Promise(() => {});
}
async function send(path, again) {
  const used = store.tokens, {access_token, refresh_token} = JSON.parse(used);
  const answer = await fetch(['', 'api', 'v2'].join('/') + path, {headers: {Authorization: `Bearer ${access_token}`}});
  if (answer.status != 401 || again || !refresh_token) return answer.json();
  await navigator.locks.request('refresh', async () => {
    if (store.tokens != used) return;
    await new Promise((resume) => setTimeout(resume, 400));
    await grant({grant_type: 'refresh_token', refresh_token});
  });
  return send(path, true);
}
const client = {get: send};
const me = () => client.get('/me'), menu = () => client.get('/menu'), never = () => client.get('/unlinked');
async function show() {
  const name = location.pathname.slice(1), view = name && await send('/' + name);
  main.innerHTML = name ? `<h1>${name}</h1><button>Show ${name} ${view.more}</button>` : 'Welcome';
  if (name) main.lastChild.onclick = () => send(['', name, view.more].join('/'));
}
signOn().then(me).then(menu).then(({views}) => {
  for (const name of views) {
    const link = Object.assign(document.createElement('a'), {href: '/' + name, textContent: name});
    link.onclick = (event) => { event.preventDefault(); history.pushState(null, '', link.href); show(); };
    document.querySelector('nav').append(link, ' ');
  }
  onpopstate = show; show();
});
</script>"""


def _redirect(url, **headers):
    return web.Response(status=302, headers={"Location": url, **headers})


class Portal:
    """`mode` is the response mode, `keep` the storage for tokens, and `shared` puts a trip's state in local
    storage. All access tokens expire at the calls numbered `expiries`, and a session after `trips`."""

    def __init__(
        self,
        serve,
        mode="fragment",
        *,
        own_origin=False,
        keep="",
        shared=False,
        refresh=True,
        expiries=(),
        trips=10**6,
    ):
        self.calls, self.expiries = 0, expiries
        self.trips = trips
        self.refresh = refresh
        self.sessions, self.codes, self.access = {}, {}, set()
        self.refresh_tokens = {}  # whether each is still good
        self.logins = self.renewals = self.reuses = 0
        self.served = set()
        self.site = serve({"*": self._application})
        self.provider = self.site if own_origin else serve({}, host="127.0.0.2")
        self.provider.routes |= {"/id/authorize": self._authorize, "/id/token": self._token}
        self.url = self.site.url
        config = {"provider": f"{self.provider.url}/id", "mode": mode, "keep": keep, "shared": shared}
        self._page = APP.replace("CONFIG", json.dumps(config))

    def open_session(self):
        self.logins += 1
        self.sessions[key := secrets.token_hex(12)] = self.trips
        return key

    def _authorize(self, request):
        asked, form, key = request.query, request["seen"].form, request.cookies.get("sso")
        if (form.get("user"), form.get("pass")) == (USER, PASSWORD):
            key = self.open_session()
        answer = {"state": asked["state"]}
        if self.sessions.get(key, 0) > 0:
            self.sessions[key] -= 1
            self.codes[answer.setdefault("code", secrets.token_hex(12))] = asked["code_challenge"]
        elif "prompt" not in asked:
            return FORM + "<a href=/id/help>Help</a>"
        cookie = {"Set-Cookie": f"sso={key}; Path=/id; HttpOnly"}
        back, mode = asked["redirect_uri"], asked["response_mode"]
        if mode in ("query", "fragment"):
            return _redirect(f"{back}{'?' if mode == 'query' else '#'}{urlencode(answer)}", **cookie)
        fields = "".join(f"<input type=hidden name={name} value={value}>" for name, value in answer.items())
        text = {
            "form_post": f"<body onload=document.forms[0].submit()><form method=post action={back}>{fields}",
            "web_message": f"<script>parent.postMessage({json.dumps(answer)}, '*')</script>",
        }[mode]
        return web.Response(text=text, content_type="text/html", headers=cookie)

    async def _token(self, request):
        form, cors = request["seen"].form, {"Access-Control-Allow-Origin": self.url}
        if form["grant_type"] == "refresh_token":
            good = self.refresh_tokens.get(form["refresh_token"])
            self.refresh_tokens[form["refresh_token"]] = False
            self.renewals += 1
            self.reuses += not good
            await asyncio.sleep(0.1)
        else:
            challenge = base64.b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
            good = self.codes.pop(form["code"], None) == challenge
        if not good:
            return web.json_response({"error": "invalid_grant"}, status=400, headers=cors)
        tokens = {"access_token": secrets.token_hex(12)}
        self.access.add(tokens["access_token"])
        if self.refresh:
            self.refresh_tokens[tokens.setdefault("refresh_token", secrets.token_hex(12))] = True
        return web.json_response(tokens, headers=cors)

    def _application(self, request):
        path = request.path
        if not path.startswith("/api/v2/"):
            if path[1:] not in ("", "callback", *VIEWS):
                return web.Response(status=404)
            posted = f"<script>posted = {json.dumps(request['seen'].form)}</script>"
            return self._page if request.method == "GET" else posted + self._page
        self.calls += 1
        # The HTTP client asks for this one last, with a token that no tab has reason to renew.
        if self.calls in self.expiries or (
            self.expiries and path.endswith("/unlinked") and len(self.site.got(path)) == 1
        ):
            self.access.clear()
        if request.headers.get("Authorization", "").removeprefix("Bearer ") not in self.access:
            return web.json_response({}, status=401)
        self.served.add(path)
        return web.json_response({"views": VIEWS} if path.endswith("/menu") else {"more": "totals"})
