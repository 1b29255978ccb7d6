"""The spelling of a URL."""

import re


def canonical_url(url: str) -> str:
    url, _, fragment = url.partition("#")
    base, _, query = url.partition("?")
    query = "&".join(sorted(filter(None, query.split("&"))))
    return base + (f"?{query}" if query else "") + (f"#{fragment}" if fragment[:1] in ("/", "!") else "")


def url_shape(url: str) -> str:
    return re.sub(r"(?<=[/=])\d+(?=[/&?]|$)", "{int}", canonical_url(url))
