"""A site of pages, scripts and calls, behind a switch that makes requests fail."""

from aiohttp import web

from tests.sites.cases import HELPERS, page

AREAS = ("orders", "stock", "people", "billing", "reports", "tickets")
TOPICS = ("summary", "history")
# Each needs a page, its script and a call to have worked.
EVERYTHING = {
    f"/got/{area}-{topic}-{part}" for area in AREAS for topic in TOPICS for part in ("link", "call")
}


class Faulty:
    """`fault` gets each request, and gives a status, "reset", or None for the usual answer."""

    def __init__(self, serve, fault=lambda request: None):
        self.fault = fault
        self.served = set()
        self.site = serve({"*": self._handle})
        self.url = self.site.url

    def _handle(self, request):
        if (fault := self.fault(request)) == "reset":
            request.transport.abort()
        if fault:
            return web.Response(status=502 if fault == "reset" else fault, headers={"Retry-After": "1"})
        self.served.add(request.path)
        match request.path.strip("/").split("/"):
            case [""]:
                return "".join(f"<a href=/{area}>{area}</a>" for area in AREAS)
            case ["helpers.js"]:
                return HELPERS
            case [area] if area in AREAS:
                return "".join(f"<a href=/{area}/{topic}>{topic}</a>" for topic in TOPICS)
            case ["api", name]:
                return web.json_response(name)
            case [area, topic] if area in AREAS:
                load = f"fetch(['', 'api', '{area}-{topic}'].join('/')).then((answer) => answer.json())"
                button = f"<button onclick=got('${{name}}-call')>Show {area} {topic}</button>"
                return page(
                    f"<script>{load}.then((name) => {{ link(name + '-link'); show(`{button}`) }})</script>"
                )
        return None
