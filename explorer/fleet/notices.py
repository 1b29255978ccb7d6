"""Tells the operator about a condition once, however often it is met."""

import logging

from explorer.errors import printable


def tell(message: str) -> None:
    logging.getLogger(__name__).info(printable(message))


class Notices:
    def __init__(self) -> None:
        self._told: set[str] = set()

    def say(self, topic: str, message: str) -> None:
        if topic not in self._told:
            self._told.add(topic)
            tell(message)

    def clear(self, topic: str) -> None:
        self._told.discard(topic)
