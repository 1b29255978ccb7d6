"""What can be put into a field."""

import msgspec


class Upload(msgspec.Struct, frozen=True):
    name: str
    content_type: str
    content: bytes


# None leaves the field alone; text is typed, or names an option by its value; a bool ticks or clears a box.
Value = str | bool | Upload | None
