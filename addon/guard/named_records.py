"""Finds a record that goes by a plain name, as a wiki's page does, where spelling alone shows none."""

from dataclasses import replace

from addon.guard.address import commands, segments
from addon.protocol.cause import Cause
from dedup import Request
from dedup.request import READS
from dedup.urls import split_url


def with_id_for_name(request: Request, cause: Cause, marker: str) -> Request | None:
    """The same request for record 1, if its path ends in the name of somebody's record.

    In /subscribe/Home that is so if the link is on the page /Home, or if it is a write.
    """
    origin, path, query, _ = split_url(request.url)
    own, shown = segments(path), segments(split_url(cause.page)[1])
    if len(own) < 2 or own[-1].record or own[-2].record or (marker and marker in own[-1].text.lower()):
        return None
    name, link = own[-1], cause.control if cause.control and cause.control.element == "link" else None
    # A link that is labelled with the name only leads to it.
    acts = link is not None and link.label.lower() != name.text.lower()
    is_subject = acts and [name] == shown[-1:] and own[-2] not in shown
    is_object = request.method not in READS and commands(own[-2].words)
    if name.words.says("plural", "create") or not (is_subject or is_object):
        return None
    parent = path.rstrip("/").rpartition("/")[0]
    return replace(request, url=f"{origin}{parent}/1{'?' * bool(query)}{query}")
