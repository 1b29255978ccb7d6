from typing import Literal

import msgspec

Kind = Literal["secret", "error", "data", "address", "software", "host"]


class Finding(msgspec.Struct, frozen=True, tag=True):
    kind: Kind
    name: str  # of the rule that found it
    value: str  # masked, where the rule says so
    digest: str  # of the whole value: it tells apart those that look the same once masked
    url: str  # of the first response that held it
