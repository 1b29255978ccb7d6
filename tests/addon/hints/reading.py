"""Shorthand for reading one response."""

from addon.hints import find

SITE = "http://shop.test"


def read(body, content_type="text/html", path="/dir/page", **options):
    data = body.encode() if isinstance(body, str) else body
    return find(SITE + path, 200, (("Content-Type", content_type),), data, **options)


def lines(found):
    """Each hint as "METHOD URL BODY", without the site and without GET."""
    return {
        f"{hint.method} {hint.url.removeprefix(SITE)} {hint.body.decode()}".removeprefix("GET ").strip()
        for hint in found.hints
    }
