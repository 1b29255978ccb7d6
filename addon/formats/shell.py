"""Requests as commands for a POSIX shell. The target's text only ever stands inside single quotes."""

import re
from functools import lru_cache
from shlex import quote

from addon.formats.raw import own_headers
from dedup.request import Request

_PRINTF_SPECIAL = re.compile(rb"[^ -~]|[%\\]|^-")


def printf(content: bytes) -> str:
    """A command, in printable ASCII, that writes exactly these bytes."""
    return "printf " + quote(_PRINTF_SPECIAL.sub(lambda match: b"\\%03o" % match[0][0], content).decode())


@lru_cache(maxsize=256)  # headers recur
def word(text: str) -> str:
    """One argument, on one line, with nothing in it that a terminal would obey."""
    return quote(text) if text.isprintable() else f'"$({printf(text.encode())})"'


def curl_command(request: Request) -> str:
    """One line that sends the request as it was captured."""
    words = ["curl", "--globoff", "--path-as-is"]
    if request.method == "HEAD":
        words.append("--head")
    elif request.method != "GET" or request.body:
        words += ["-X", request.method]
    words += ["--url", request.url]
    for name, value in own_headers(request):
        if name.lower() == "accept-encoding":
            words.append("--compressed")
        elif not name.startswith("@"):  # curl would read headers from the file of that name
            words += ["-H", f"{name}: {value}" if value.strip() else f"{name};"]
    if request.body and not request.header("content-type"):
        words += ["-H", "Content-Type:"]  # or curl would call it a form

    text = request.body.decode(errors="replace")
    if text.isprintable() and text.encode() == request.body:
        return " ".join(map(word, [*words, "--data-raw", text] if text else words))
    return f"{printf(request.body)} | {' '.join(map(word, words))} --data-binary @-"
