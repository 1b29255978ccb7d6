"""Small valid files."""

import base64
import io
import struct
import zipfile
import zlib
from collections.abc import Callable
from fnmatch import fnmatchcase

from addon.protocol.page_model import Field
from dedup.vocabulary import Topics
from explorer.forms.values import Upload
from explorer.forms.words import DATA, as_words, names_of

_HINTS = Topics(DATA["uploads"])
_SIDE = 128  # pixels: avatars often have a least size
_GIF = "R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs="
_WEBP = "UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA=="
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SCHEMAS = "http://schemas.openxmlformats.org"


def choose_upload(field: Field, marker: str, complaints: list[str]) -> Upload:
    accepted = [
        entry.strip() for entry in field.accept.lower().replace("jpeg", "jpg").split(",") if entry.strip()
    ]
    allowed = [kind for entry in accepted for kind in _FILES if _satisfies(kind, entry)]
    if accepted and not allowed:
        extension = next((entry for entry in accepted if entry[0] == "." and entry[1:].isalnum()), ".bin")
        declared = next((entry for entry in accepted if "/" in entry and "*" not in entry), "")
        return Upload(marker + extension, declared or "application/octet-stream", marker.encode())
    order = list(dict.fromkeys(allowed or _FILES))
    refused: list[str] = []
    for count in range(len(complaints) + 1):
        texts = (*complaints[:count][::-1], *names_of(field))
        hinted = [kind for text in texts for kind in _HINTS.sources if _HINTS.says(kind, as_words(text))]
        refused.append(
            next((kind for kind in hinted + order if kind in order and kind not in refused), order[0])
        )
    content_type, make = _FILES[refused[-1]]
    return Upload(f"{marker}.{refused[-1]}", content_type, make(marker))


def _satisfies(kind: str, entry: str) -> bool:
    return entry.lstrip("*.") == kind or fnmatchcase(_FILES[kind][0].replace("jpeg", "jpg"), entry)


def _png(marker: str) -> bytes:
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", _SIDE, _SIDE, 8, 0, 0, 0, 0),
        b"tEXtComment\0" + marker.encode(),
        b"IDAT" + zlib.compress((b"\0" + b"\x80" * _SIDE) * _SIDE),
        b"IEND",
    )
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def _jpeg(marker: str) -> bytes:
    """Plain grey: each 8 by 8 block is two zero bits, for "no change" and "end of block"."""
    one_code = b"\x01" + bytes(16)
    segments = (
        (0xE0, b"JFIF\0\x01\x01\0\0\x01\0\x01\0\0"),
        (0xFE, marker.encode()),
        (0xDB, b"\0" + b"\x01" * 64),
        (0xC0, struct.pack(">BHHB", 8, _SIDE, _SIDE, 1) + b"\x01\x11\0"),
        (0xC4, b"\x00" + one_code + b"\x10" + one_code),
        (0xDA, b"\x01\x01\0\0\x3f\0"),
    )
    head = b"".join(struct.pack(">BBH", 0xFF, code, len(data) + 2) + data for code, data in segments)
    return b"\xff\xd8" + head + bytes((_SIDE // 8) ** 2 // 4) + b"\xff\xd9"


def _pdf(marker: str) -> bytes:
    objects = (
        "/Type/Catalog/Pages 2 0 R",
        "/Type/Pages/Kids[3 0 R]/Count 1",
        "/Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Resources<<>>",
    )
    text, table = f"%PDF-1.4\n%{marker}\n", "xref\n0 4\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n<<{content}>>\nendobj\n"
    return f"{text}{table}trailer\n<</Size 4/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF\n".encode()


def _zip(files: dict[str, str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return buffer.getvalue()


def _docx(marker: str) -> bytes:
    return _zip(
        {
            "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
            '<Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Default Extension="xml" ContentType="{_OFFICE}.wordprocessingml.document.main+xml"/></Types>',
            "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
            '<Relationship Id="r1" Target="word/document.xml" '
            f'Type="{_SCHEMAS}/officeDocument/2006/relationships/officeDocument"/>'
            "</Relationships>",
            "word/document.xml": f'<document xmlns="{_SCHEMAS}/wordprocessingml/2006/main">'
            f"<body><p><r><t>{marker}</t></r></p></body></document>",
        }
    )


def _text(template: str) -> Callable[[str], bytes]:
    return lambda marker: template.replace("{m}", marker).encode()


_FILES: dict[str, tuple[str, Callable[[str], bytes]]] = {
    "png": ("image/png", _png),
    "pdf": ("application/pdf", _pdf),
    "txt": ("text/plain", _text("{m}\n")),
    "jpg": ("image/jpeg", _jpeg),
    "csv": ("text/csv", _text("name,email\r\n{m},{m}@example.com\r\n")),
    "gif": ("image/gif", lambda _: base64.b64decode(_GIF)),
    "webp": ("image/webp", lambda _: base64.b64decode(_WEBP)),
    "svg": ("image/svg+xml", _text('<svg xmlns="http://www.w3.org/2000/svg"><title>{m}</title></svg>')),
    "json": ("application/json", _text('{"name": "{m}"}')),
    "xml": ("application/xml", _text('<?xml version="1.0"?><name>{m}</name>')),
    "html": ("text/html", _text("<!doctype html><title>{m}</title>")),
    "zip": ("application/zip", lambda marker: _zip({f"{marker}.txt": marker})),
    "docx": (f"{_OFFICE}.wordprocessingml.document", _docx),
}
