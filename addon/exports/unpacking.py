"""Shows sqlmap the values nested in a request as query parameters, which its hook then packs again."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec

from addon.exports.sqlmap_hook import repack
from addon.formats.nested import Value, packed_values
from addon.guard.parameters import role_of
from dedup import Request, parameters

REPACK = Path(repack.__file__)

_MOST_ITEMS = 4  # of one list, whose items mostly reach the same code


class Unpacked:
    def __init__(self, request: Request) -> None:
        self.inputs: dict[str, str] = {}  # by the name that sqlmap is given
        self._request = request
        self._address, _, query = request.url.partition("#")[0].partition("?")
        self._query, self._body = (query, packed_values("query", query)), ("", list[Value]())
        found = parameters(request)
        if found and found[-1].place != "query":
            with suppress(UnicodeDecodeError):
                self._body = (body := request.body.decode()), packed_values(found[-1].place, body)
        taken = {name for _, name, _ in found}
        counts = Counter[str]()
        for outer in (*self._query[1], *self._body[1]):
            for path, value in list(outer.descendants()):
                value.name = ""
                if not value.parts and "csrf" not in map(role_of, path.split(".")):
                    name = re.sub(r"[^\w.]", "_", path, flags=re.ASCII) or "_"
                    name += ".value" * (name in taken)
                    counts[name] += 1
                    if counts[name] <= _MOST_ITEMS:
                        value.name = name if counts[name] == 1 else f"{name}.{counts[name]}"
                        self.inputs[value.name] = value.text

    def request_for(self, names: Sequence[str]) -> Request:
        """sqlmap respells what it is given, so a plain word stands in for each packed value."""
        packed: list[tuple[str, str, Value]] = []

        def with_placeholders(text: str, values: list[Value]) -> str:
            for value in reversed(values):
                placeholder = f"gillnet{len(packed)}packed"
                placeholder = f'"{placeholder}"' if value.encoding == "json" else placeholder
                packed.append((placeholder, text[value.start : value.end], value))
                text = text[: value.start] + placeholder + text[value.end :]
            return text

        request = self._request
        pairs = (
            with_placeholders(*self._query),
            *(f"{name}={quote(self.inputs[name], '')}" for name in names),
        )
        body = with_placeholders(*self._body).encode() or request.body
        header = repack.HEADER, b64encode(msgspec.json.encode((names, packed))).decode()
        url = f"{self._address}?{'&'.join(filter(None, pairs))}"
        return Request(request.method, url, (*request.headers, header), body)
