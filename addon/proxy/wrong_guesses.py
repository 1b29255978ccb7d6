"""Finds the guesses that are not even worth storing. Refused ones are stored, as unconfirmed."""

import re

from addon.proxy.explorer_flow import ExplorerFlow
from addon.proxy.flow_state import FlowResult
from dedup.structure import fields_of
from dedup.urls import split_url

_WELL_KNOWN = ("/robots.txt", "/sitemap.xml")  # asked of every site
_MOST_SHELLS = 1000
_SCRIPT = re.compile(rb"<script", re.I)


class WrongGuesses:
    def __init__(self) -> None:
        # A single-page application answers any unknown path with the page that starts it: its shell.
        # Here are the paths of pages that could be one, by structure and size, which nonces do not change.
        self._shells: dict[tuple[int | None, int], str] = {}

    def is_wrong_guess(self, state: ExplorerFlow, answer: FlowResult) -> bool:
        """Also true of a guessed read that has no answer yet. Takes note of the pages that it is shown."""
        if answer.outcome == "held":
            return False
        path, is_html = split_url(state.request.url)[1], answer.content_type == "text/html"
        if path in _WELL_KNOWN:
            return answer.status != 200 or is_html
        look = answer.structure, len(answer.body)
        if state.cause.kind == "hint":
            if not answer.status:
                return state.request.method == "GET"
            return not state.navigation and self._shells.get(look, path) != path
        # A page with fields may be a login form that stands before a real endpoint.
        could_be_shell = is_html and answer.status == 200 and not fields_of(answer.structure or 0)
        has_room = len(self._shells) < _MOST_SHELLS
        if state.navigation and could_be_shell and has_room and _SCRIPT.search(answer.body):
            self._shells.setdefault(look, path)
        return False
