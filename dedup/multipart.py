"""multipart/form-data as a browser writes it."""

import hashlib
from collections.abc import Sequence

# A name, the content, and for a file its name and media type.
Part = tuple[str, bytes, str | None, str]

_ESCAPES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A"})


def encode_multipart(parts: Sequence[Part], charset: str = "utf-8") -> tuple[str, bytes]:
    """The Content-Type and the body. The boundary is a hash of the parts, so no part contains it."""
    boundary = "----FormBoundary" + hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
    body = b""
    for name, content, file_name, media_type in parts:
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{name.translate(_ESCAPES)}"'
        if file_name is not None:
            head += f'; filename="{file_name.translate(_ESCAPES)}"\r\nContent-Type: {media_type}'
        body += f"{head}\r\n\r\n".encode(charset, "xmlcharrefreplace") + content + b"\r\n"
    return f"multipart/form-data; boundary={boundary}", body + f"--{boundary}--\r\n".encode()
