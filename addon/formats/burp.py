"""Burp's XML items, which `sqlmap -l` reads too."""

import re
import time
from base64 import b64encode
from functools import lru_cache
from posixpath import splitext
from urllib.parse import urlsplit

from addon.formats.raw import raw_request
from addon.formats.sqlmap import harmless
from addon.protocol.records import Entry
from dedup.request import WEBSOCKET
from dedup.urls import split_url

XML_HEAD = b'<?xml version="1.0" encoding="UTF-8"?>\n<items>\n'
XML_TAIL = b"</items>\n"

_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
# Besides markup: sqlmap searches the whole file for the separators of other log formats.
_SPECIAL = re.compile(r"[<>&#]|(?<==)=")


@lru_cache(maxsize=256)
def _text(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"&#{ord(match[0])};", _NOT_XML.sub("\ufffd", text))


@lru_cache(maxsize=64)
def _server(origin: str) -> str:
    parts = urlsplit(origin)
    return f"""<host ip="">{_text(parts.hostname or "")}</host>
  <port>{parts.port or (443 if parts.scheme == "https" else 80)}</port>
  <protocol>{_text(parts.scheme)}</protocol>"""


def burp_item(entry: Entry, request: bytes, response: bytes = b"") -> bytes:
    """An item around a raw request and response."""
    record = entry.record
    origin, path, query, _ = split_url(record.url)
    comment = f"{record.risk or record.outcome}: {record.reason}" if record.risky else entry.template
    return f"""<item>
  <time>{time.strftime("%a %b %d %H:%M:%S UTC %Y", time.gmtime(record.time))}</time>
  <url>{_text(record.url)}</url>
  {_server(origin)}
  <method>{_text(record.method)}</method>
  <path>{_text(f"{path}?{query}" if query else path)}</path>
  <extension>{_text(splitext(path)[1][1:] or "null")}</extension>
  <request base64="true"><![CDATA[{b64encode(request).decode()}]]></request>
  <status>{record.status or ""}</status>
  <responselength>{len(response)}</responselength>
  <mimetype>{_text(record.content_type.rpartition("/")[2].upper())}</mimetype>
  <response base64="true"><![CDATA[{b64encode(response).decode()}]]></response>
  <comment>{_text(comment)}</comment>
</item>
""".encode()


def sqlmap_item(entry: Entry) -> bytes:
    """Empty for a WebSocket message. The URL is absolute, or sqlmap would speak https on port 443 only."""
    if entry.record.method == WEBSOCKET:
        return b""
    return burp_item(entry, raw_request(harmless(entry.record.request), absolute=True))
