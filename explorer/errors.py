class UserError(Exception):
    """Something that the user can put right. The message is one line, and names the cause."""


def printable(text: str) -> str:
    """Text from a target, with no control character left for a terminal to act on."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
