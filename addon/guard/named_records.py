"""Finds a record that goes by a plain name, as a wiki's page does, where spelling alone shows none."""

from dataclasses import replace

from addon.guard.address import commands, segments
from dedup import Request
from dedup.request import READS
from dedup.urls import split_url


def with_id_for_name(request: Request, page: str, marker: str) -> Request | None:
    """The same request for record 1, if its path ends in the name of somebody's record.

    In /subscribe/Home that is so if the link is on the page /Home, or if it is a write.
    """
    origin, path, query, _ = split_url(request.url)
    own, shown = segments(path), segments(split_url(page)[1])
    if len(own) < 2 or own[-1].record or own[-2].record or (marker and marker in own[-1].text.lower()):
        return None
    is_subject = own[-1:] == shown[-1:] and own[-2] not in shown
    is_object = commands(own[-2].words) and not own[-1].words.says("plural", "create")
    if not (is_subject or (is_object and request.method not in READS)):
        return None
    parent = path.rstrip("/").rpartition("/")[0]
    return replace(request, url=f"{origin}{parent}/1{'?' * bool(query)}{query}")
