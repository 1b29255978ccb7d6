"""Whether a row that has our text in it is about a record of ours."""

from addon.guard.owned.naming import is_plain, naming_of, nouns
from addon.guard.owned.pages import Row
from addon.guard.words import phrase
from addon.protocol.creation import RecordId
from dedup import Request


def only_shows(request: Request, marker: str) -> bool:
    if request.method != "GET" or not (naming := naming_of(request, marker)):
        return False
    call = naming.call
    return not (call.address.says("delete", "discard", "toggle") or call.parameters.has("csrf"))


def calls_it_otherwise(row: Row, id: RecordId, marker: str) -> bool:
    """As the link to a record does in a message about our comment on it."""
    labels = [
        offer.label.lower()
        for offer in row.offers
        if offer.request.method == "GET"
        and (naming := naming_of(offer.request, marker))
        and id in naming.subjects
        and (not naming.tail if naming.in_path else only_shows(offer.request, marker))
    ]
    is_named = any(nouns(each)[:1] and not is_plain(phrase(each).words[0]) for each in labels)
    return is_named and not any(marker in each for each in labels)
