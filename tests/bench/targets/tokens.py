"""Puts live anti-CSRF values into a logged request, and leaves every other byte as it was."""

import json
import re
from urllib.parse import quote, unquote_plus

from dedup.request import Request


def with_tokens(request, tokens):
    """`tokens` maps the name of a header, or of a field in the query or the body, to its new value."""
    if not tokens:
        return request
    by_header = {name.lower(): value for name, value in tokens.items()}
    headers = tuple((name, by_header.get(name.lower(), value)) for name, value in request.headers)
    place, mark, query = request.url.partition("?")
    body, kind = request.body.decode("latin-1"), request.header("content-type")
    if "multipart" in kind:
        body = _replace(r'(; name="([^"]*)"\r\n(?:[^\r\n]+\r\n)*\r\n)[^\r\n]*', body, tokens, str)
    elif "json" in kind:
        body = _replace(r'("([^"]*)"\s*:\s*)"[^"]*"', body, tokens, json.dumps)
    else:
        body = _in_form(body, tokens)
    return Request(request.method, place + mark + _in_form(query, tokens), headers, body.encode("latin-1"))


def _in_form(text, tokens):
    return _replace(r"((?:^|&)([^&=]*)=)[^&]*", text, tokens, lambda value: quote(value, safe=""))


def _replace(pattern, text, tokens, spell):
    """The pattern's first group is all that comes before the value, and its second is the name."""

    def field(found):
        name = unquote_plus(found[2])
        return found[1] + spell(tokens[name]) if name in tokens else found[0]

    return re.sub(pattern, field, text)
