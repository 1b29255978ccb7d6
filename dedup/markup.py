"""XML from strangers."""

from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat


def parse_xml(data: bytes, spans: dict[Element, tuple[int, int]] | None = None) -> Element:
    """The document, without namespace prefixes. Raises ValueError if it is malformed or declares an entity.

    `spans` is given the offsets of each element's start tag and end tag.
    """
    builder = TreeBuilder()
    parser = expat.ParserCreate()
    starts: list[int] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        starts.append(parser.CurrentByteIndex)
        builder.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        element, offset = builder.end(tag.rpartition(":")[2]), starts.pop()
        if spans is not None:
            spans[element] = offset, parser.CurrentByteIndex

    def refuse(*_: object) -> NoReturn:
        raise ValueError("it declares an XML entity")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(str(error)) from error
    return builder.close()
