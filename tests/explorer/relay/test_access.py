import re
import secrets

from aiohttp import web

from tests.crawling import crawl, gillnet
from tests.explorer.report.folders import report_tables

WORDS = "amber birch cedar delta ember fjord grove haven".split()  # noqa: SIM905
PUBLIC = [f"/about-{word}" for word in WORDS]
SHARED = [f"/handbook-{word}" for word in WORDS]
PERSONAL = [f"/my-{word}" for word in WORDS]
GUARDED = [
    f"/{kind}-{word}{id}" for word in WORDS for kind, id in (("staff", ""), ("files", "/17"), ("memo", "/4"))
]
# The list that everybody is led to, as only the first user's links ask for it.
VIEWS = ["/stock?note=Welcome+back", "/stock?format=csv", "/stock.json", "/bins?from=stock"]
STOCK = [f"{word} {kind}" for word in WORDS for kind in ("pen", "pad")]
BROKEN = {
    "/invoices/17": "second user",
    "/api/orders/4711": "second user",
    "/profile?of=ann": "second user",
    "/statement?id=17": "second user and nobody",
    "/staff-audit": "second user and nobody",
}


class Office:
    def __init__(self, serve):
        self.users = {}
        self.site = serve({"*": self._handle})

    def cookie(self, user):
        self.users[key := secrets.token_hex(8)] = user
        return f"sid={key}"

    def _handle(self, request):
        path, user = request.path_qs, self.users.get(request.cookies.get("sid"))

        def page(text):
            return f"<header>Office<b>{user or 'Guest'}</b></header><p>{text}<footer>{secrets.token_hex(4)}"

        if path == "/":
            links = PUBLIC + (SHARED + PERSONAL) * bool(user) + [*GUARDED, *BROKEN] * (user == "ann")
            links += (
                VIEWS
                if user == "ann"
                else ["/stock?sort=size", "/bins", "/statement?id=18", *["/profile"] * bool(user)]
            )
            return page("".join(f"<a href='{link}'>More</a>" for link in links))
        if path == "/stock.json":
            return web.json_response({"all": [{"id": 900, "text": word} for word in STOCK], "more": False})
        if request.path.startswith("/bins"):  # each link passes the query on
            return page(f"<h1>{request.path}</h1><a href='/bins/log{path[len(request.path) :]}'>Log</a>")
        if request.path == "/stock":
            if "csv" in path:
                return web.Response(
                    text="\n".join(f'"{word}",{len(word)}' for word in STOCK), content_type="text/csv"
                )
            return page(
                request.query.get("note", "") + "".join(f"<li>{word}<b>{len(word)}</b>" for word in STOCK)
            )
        if path in PUBLIC or "nobody" in BROKEN.get(path, ""):
            return page(f"The text of {path}")
        if not user:
            return web.Response(status=401)
        if request.path == "/profile":
            return page(
                "".join(f"<li>Your {word}" for word in STOCK) + f"<p>{request.query.get('of', user)}@mail"
            )
        if path in PERSONAL:
            return page(f"<h2>Yours</h2>{path} of {user}")
        if path in GUARDED and user != "ann":
            return page("That is not for you") if "memo" in path else web.Response(status=403)
        if path.startswith("/api/"):
            return web.json_response({"total": 99, "at": secrets.token_hex(4)})
        return (
            page(f"The text of {path}") if path in (*SHARED, *GUARDED, *BROKEN) else web.Response(status=404)
        )


def test_five_broken_checks_among_fifty_routes(serve, tmp_path):
    office = Office(serve)
    url = office.site.url
    assert len(crawl(url, tmp_path, "--mode", "static", "--cookie", office.cookie("ann")).kept) > 50
    done = gillnet("access", tmp_path, "--cookie", office.cookie("bob"))
    assert dict(re.findall(rf"\d\. GET {url}(.*): (.*)", done.stdout)) == BROKEN, done.stdout + done.stderr
    assert "14 the same for everyone" in done.stdout
    assert "bob" in (tmp_path / "access/0002-second-user.txt").read_text()
    rows = report_tables(tmp_path)["Broken access control"]
    assert {name.removeprefix(f"GET {url}"): people for _, name, people in rows} == BROKEN

    for cookie, complaint in (("sid=expired", "expired"), (office.cookie("ann"), "may be one user's")):
        done = gillnet("access", tmp_path, "--cookie", cookie)
        assert done.returncode == 1 and complaint in done.stderr
    assert "Name a second user" in gillnet("access", tmp_path).stderr
