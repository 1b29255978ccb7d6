"""The character encoding that a browser would read a response in, by Python's name for it."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice

import webencodings

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))
_NO_CODEC = ("replacement", "x-user-defined")
_SUPERSETS = {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext"}  # which browsers decode these with
_DEFAULT = "cp1252"
_HEAD_BYTES = 64 * 1024  # Chromium looks through the whole head, beyond the standard's 1,024 bytes
_SAMPLED_WORDS = 500

_PARAMETER = re.compile(r"""charset\s*=\s*+["']?\s*([\w.:-]+)""", re.I)
_META = re.compile(r"<(?:!--.*?(?:-->|\Z)|script\b.*?(?:</script|\Z)|(meta[\s/][^<>]*>))", re.I | re.S)
_ATTRIBUTE = re.compile(r"""([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]*+))""")
_PROLOGUE = re.compile(rb"""\s*(?:<\?xml[^<>]*encoding\s*=|@charset)\s*["']([\w.:-]+)""")
_FOREIGN_WORD = re.compile(rb"[A-Za-z]{0,20}+[\x80-\xff][^<>\"\s]{0,200}")


def known_charset(label: str) -> str:
    """The encoding that a browser takes this label for, or else an empty string."""
    encoding = webencodings.lookup(label)
    if not encoding or encoding.name in _NO_CODEC:
        return ""
    name: str = encoding.codec_info.name
    return _SUPERSETS.get(name, name)


def charset_of(body: bytes, content_type: str, is_html: bool) -> str:
    if marked := next((name for bom, name in _BOMS if body.startswith(bom)), ""):
        return marked
    if (label := _PARAMETER.search(content_type)) and (declared := known_charset(label[1])):
        return declared
    if declared := next(filter(None, map(known_charset, _labels_in(body, is_html))), ""):
        return "utf-8" if declared.startswith("utf-16") else declared  # or we could not have read the label
    if body.isascii():
        return _DEFAULT if is_html else "utf-8"
    return "utf-8" if "json" in content_type or _is_utf8(body) else _detected(body)


def _labels_in(body: bytes, is_html: bool) -> Iterator[str]:
    for tag in _META.finditer(body[:_HEAD_BYTES].decode("latin-1")) if is_html else ():
        values = {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(tag[1] or "")}
        if "charset" in values:
            yield values["charset"].rstrip("/")
        elif values.get("http-equiv", "").lower() == "content-type":
            yield from _PARAMETER.findall(tag[1])
    if prologue := _PROLOGUE.match(body, 0, 1024):
        yield prologue[1].decode()


def _is_utf8(body: bytes) -> bool:
    """A stray byte does not make it anything else."""
    text = body.decode(errors="replace")
    foreign = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") * 10 <= foreign


def _detected(body: bytes) -> str:
    import chardet  # few pages need it, and it is slow to load

    sample = b" ".join(word[0] for word in islice(_FOREIGN_WORD.finditer(body), _SAMPLED_WORDS))
    name = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"] or _DEFAULT
    # Whatever is detected, the markup around these words is ASCII.
    return _DEFAULT if name.lower().startswith("utf") else known_charset(name) or codecs.lookup(name).name
