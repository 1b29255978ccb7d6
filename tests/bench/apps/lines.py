"""Counts lines after the crawl, for a server that a line counter would slow down."""

from tests.bench.apps.running import start
from tests.bench.apps.truth import shape


def second_pass(target, crawl):
    """Sends a fresh copy one of each shape of the requests that the server accepted, in their order."""
    requests = {}
    for each in crawl.served:
        if each.function and each.accepted:
            requests.setdefault(shape(each.request), each.request)
    target.count_lines = True
    with start(target, crawl.origin) as app:
        first = target.lines(app.state)
        for request in requests.values():
            exchange = app.front.send(target.authorize(app.client, request))
            if not target.accepted(exchange) and not target.signed_in(app.client):
                try:
                    app.log_in()
                except (OSError, SystemExit):  # the crawl changed the password or deleted the user
                    break
        return len(target.lines(app.state) - first)
