"""When two requests are the very same."""

from hashlib import blake2b

from dedup.request import Request
from dedup.urls import canonical_url


def exact_key(request: Request) -> str:
    head = f"{request.method} {canonical_url(request.url)}\n".encode(errors="replace")
    return blake2b(head + request.body, digest_size=12).hexdigest()
