"""A fingerprint of a response's structure, blind to its text and to how often things repeat.

The low 48 bits sketch the set of tags and classes (or JSON keys) by one-permutation MinHash, so that
similar sets agree in most of their 16 slots. The high 15 bits hash the names of the form controls, which must
agree exactly: a page with another form is another function, however much layout it shares.
"""

import re
from functools import lru_cache
from zlib import crc32

_SLOTS, _SLOT_BITS = 16, 3
_SLOT_MASK = (1 << _SLOT_BITS) - 1
_SKETCH_BITS = _SLOTS * _SLOT_BITS
_LOWEST_BITS = sum(1 << shift for shift in range(0, _SKETCH_BITS, _SLOT_BITS))
_READ_BYTES = 256_000

_TAG = re.compile(rb"<([a-zA-Z][a-zA-Z0-9-]*)")
_CLASS = re.compile(rb"""class=["']([^"'<>]*)""")
_CONTROL = re.compile(rb"""<(?:input|select|textarea|button)\s[^<>]*?name=["']?([^"'\s<>]+)""")
_ID = re.compile(rb"""\sid=["']([^"'<>]*)""")
_PASSWORD = re.compile(rb"""<input\s[^<>]*?type=["']?password""", re.I)
_KEY = re.compile(rb'"([\w$@-]{1,40})"\s*:')
_NUMBERED = re.compile(rb"(?<![0-9a-f-])[a-f-]*+\d[0-9a-f-]*")


def page_structure(body: bytes, content_type: str) -> int | None:
    """A 63-bit fingerprint of an HTML or JSON response; None for anything else."""
    body, content_type = body[:_READ_BYTES], content_type.lower()
    if not body:
        return None
    if "html" in content_type:
        return _of_page(*[frozenset(pattern.findall(body)) for pattern in (_TAG, _CLASS, _CONTROL)])
    if "json" in content_type:
        return _of_data(frozenset(_KEY.findall(body)))
    return None


def page_outline(body: bytes, content_type: str) -> int:
    """A hash of all that `page_structure` samples, and of ids. Pages that share it came from one template."""
    patterns = (_KEY,) if "json" in content_type.lower() else (_TAG, _CLASS, _CONTROL, _ID)
    found = (_unnumbered(frozenset(pattern.findall(body, 0, _READ_BYTES))) for pattern in patterns)
    return hash(tuple(map(frozenset, found)))


@lru_cache(maxsize=64)
def _of_page(tags: frozenset[bytes], classes: frozenset[bytes], controls: frozenset[bytes]) -> int:
    features = {*b" ".join(tags).lower().split(), *(b"." + name for name in _unnumbered(classes))}
    return (crc32(b" ".join(sorted(_unnumbered(controls)))) & 0x7FFF) << _SKETCH_BITS | _sketch(features)


@lru_cache(maxsize=64)
def _of_data(keys: frozenset[bytes]) -> int:
    return _sketch(_unnumbered(keys))


def alike(a: int | None, b: int | None) -> bool:
    """Whether two fingerprints are of one kind of page. An unknown structure is like no other."""
    return a is not None and b is not None and fields_of(a) == fields_of(b) and akin(a, b)


def akin(a: int, b: int) -> bool:
    """Alike but for their forms, whose hidden fields often repeat a page's options."""
    return _filled_slots(a ^ b) * 5 <= _filled_slots(a | b)


def related(a: int, b: int) -> bool:
    """No further apart than one page is when it is empty and when it is full."""
    return _filled_slots(a ^ b) * 5 <= _filled_slots(a | b) * 2


def is_rich(structure: int) -> bool:
    """Whether it has so many parts that being alike means something. Any two short answers are alike."""
    return _filled_slots(structure) >= _SLOTS - 2


def _filled_slots(sketch: int) -> int:
    return ((sketch | sketch >> 1 | sketch >> 2) & _LOWEST_BITS).bit_count()


def asks_password(body: bytes, content_type: str) -> bool:
    return "html" in content_type and _PASSWORD.search(body, 0, _READ_BYTES) is not None


def fields_of(structure: int) -> int:
    """A hash of the page's form controls; 0 when it has none."""
    return structure >> _SKETCH_BITS


def _unnumbered(names: frozenset[bytes]) -> set[bytes]:
    """`post-17` and `post-18` are one name."""
    return set(_NUMBERED.sub(b"0", b" ".join(names)).split())


def _sketch(features: set[bytes]) -> int:
    # CRC is linear: the multiplication spreads names that differ in one letter.
    hashes = sorted(crc32(feature) * 0x9E3779B1 >> 16 & 0xFFFFFFFF for feature in features)
    slots = {value % _SLOTS: value // _SLOTS % _SLOT_MASK + 1 for value in hashes}
    return sum(value << slot * _SLOT_BITS for slot, value in slots.items())
