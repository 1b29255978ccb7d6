"""What an answer says, apart from its markup, so that two answers can be compared."""

import csv
from contextlib import suppress
from hashlib import sha256

from selectolax.lexbor import LexborHTMLParser

from dedup import Request, parameters
from explorer.http.client import Answer


def content_of(answer: Answer) -> frozenset[str]:
    """The texts and field values of a page, the values in JSON, XML or CSV, or else the lines."""
    kind, body = answer.exchange.content_type, answer.content
    if "html" in kind:
        document = LexborHTMLParser(body.decode(errors="replace"))
        values = [node.attributes.get("value") or "" for node in document.css("input:not([type=hidden])")]
        document.strip_tags(["style", "script:not([type*=json])"])
        texts = [*document.text(separator="\0").split("\0"), *values]
    elif kind.endswith(("json", "xml")):
        found = parameters(Request("POST", "http://answer/", (), body))
        texts = [f"{name}={value}" for _, name, value in found if value]
    else:
        texts = body.decode(errors="replace").splitlines() if kind.startswith("text/") else []
        if kind.endswith("csv"):
            with suppress(csv.Error):
                texts = [cell for row in csv.reader(texts) for cell in row]
        texts = texts or [sha256(body).hexdigest()] * bool(body)
    return frozenset(filter(None, (" ".join(text.split()) for text in texts)))
