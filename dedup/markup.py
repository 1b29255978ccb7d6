"""Parses XML that cannot be trusted."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat


def parse_xml(data: bytes) -> Element:
    return deque(xml_elements([data]), maxlen=1)[0][0]


def xml_elements(chunks: Iterable[bytes]) -> Iterator[tuple[Element, int, int]]:
    """Each element as it ends, without namespace prefixes, and the offsets of its start tag and end tag.

    Raises ValueError if the document is malformed or declares an entity.
    """
    builder = TreeBuilder()
    parser = expat.ParserCreate()
    starts: list[int] = []
    ended: list[tuple[Element, int, int]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        starts.append(parser.CurrentByteIndex)
        builder.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        ended.append((builder.end(tag.rpartition(":")[2]), starts.pop(), parser.CurrentByteIndex))

    def refuse(*_: object) -> NoReturn:
        raise ValueError("it declares an XML entity")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse
    for chunk in chain(chunks, [b""]):
        try:
            parser.Parse(chunk, not chunk)
        except (expat.ExpatError, LookupError) as error:
            raise ValueError(str(error)) from error
        yield from ended
        ended.clear()
