"""WSGI middleware for single-page applications that stop fetching while the browser says it is offline.

Chromium says so wherever loopback is the only interface, which is true of the benchmark and of no real test.
"""

_HEAD = b"<head>"
_SCRIPT = b"<script>Object.defineProperty(Navigator.prototype, 'onLine', {get: () => true})</script>"


def online(application):
    def patched(environ, start_response):
        head = []
        answer = application(environ, lambda status, headers, *_: head.extend((status, headers)))
        status, headers = head
        if not dict(headers).get("Content-Type", "").startswith("text/html"):
            start_response(status, headers)
            return answer
        page = b"".join(answer).replace(_HEAD, _HEAD + _SCRIPT, 1)
        answer.close()
        headers = [(name, value) for name, value in headers if name != "Content-Length"]
        start_response(status, [*headers, ("Content-Length", str(len(page)))])
        return [page]

    return patched
