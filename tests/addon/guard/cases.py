"""Reads cases.txt, and builds requests and guards for the guard's tests."""

from pathlib import Path
from typing import get_args

from addon.guard import Guard, Memory
from addon.protocol.cause import Cause, CauseKind, Control, FormState
from addon.protocol.policy import Policy
from dedup import Request

SITE = "http://shop.test"
_ELEMENTS = {
    "link": "link",
    "load": "link",
    "input": "field",
    "key": "field",
    "change": "field",
    "click": "button",
    "submit": "button",
}


def request(text, *headers):
    method, path, *rest = text.split(" ", 2)
    body = rest[0].replace("\\n", "\n").replace("\\\n", "\\n").replace("\\\\", "\\") if rest else ""
    if body:
        kind = "json" if body[0] in "{[" else "x-www-form-urlencoded"
        headers += (("Content-Type", f"application/{kind}"),)
    return Request(method, SITE + path, headers, body.encode())


def guard(memory=None, **options):
    return Guard(Policy(marker="zq7", **options), memory or Memory())


def click(label, page="/start", **facts):
    return Cause("action", page=SITE + page, event="click", control=Control(label, element="button", **facts))


def _destination_header(navigates, plain_http):
    """Over plain HTTP a browser sends no Sec-Fetch headers, and only Accept tells a page from a call."""
    if plain_http:
        return "Accept", "text/html,application/xhtml+xml,*/*;q=0.8" if navigates else "*/*"
    return "Sec-Fetch-Dest", "document" if navigates else "empty"


def _parse(line, plain_http=False):
    outcome, sent, cause, described = (cell.strip() for cell in f"{line}|".split("|")[:4])
    kind, *flags = cause.split()
    settings = dict(flag.split("=") for flag in flags if "=" in flag)
    label, marks, context, earlier = (cell.strip() for cell in f"{described};;;".split(";")[:4])
    control = Control(
        label.replace(" // ", "\n"),
        marks,
        context,
        "Sure?" if "confirm" in flags else None,
        "toggle" in flags,
        settings.get("element", _ELEMENTS.get(kind, "")),
        settings.get("role", ""),
        settings.get("lang", ""),
    )
    is_action = kind not in get_args(CauseKind)
    return (
        outcome,
        request(sent, _destination_header("nav" in flags or kind in ("link", "hint"), plain_http)),
        Cause(
            kind="action" if is_action else kind,
            page=SITE + settings.get("page", "/start"),
            event=kind if is_action else "",
            control=control if control != Control() else None,
            earlier=(Control(earlier),) if earlier else (),
            routed="routed" in flags,
            form=next((flag for flag in flags if flag in get_args(FormState)), "none"),
        ),
    )


_LINES = Path(__file__).with_name("cases.txt").read_text(encoding="utf-8").splitlines()
CASES = {line: _parse(line) for line in _LINES if line and not line.startswith("#")}
PLAIN_HTTP_CASES = {f"plain HTTP: {line}": _parse(line, plain_http=True) for line in CASES}
