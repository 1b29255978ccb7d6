"""The Django project BENCH_WSGI with the probe in it. Its route table is written to routes.txt."""

import importlib
import os
from pathlib import Path

import bench_probe

bench_probe.watch_sqlite()
application = bench_probe.wsgi(importlib.import_module(os.environ["BENCH_WSGI"]).application)


def routes(resolver, prefix=""):
    """Spelled as Django spells the route of a match."""
    for entry in resolver.url_patterns:
        route = prefix + str(entry.pattern).removeprefix("^") if prefix else str(entry.pattern)
        yield from routes(entry, route) if hasattr(entry, "url_patterns") else [route]


def watch_router():
    from django.core.handlers.base import BaseHandler
    from django.urls import get_resolver

    resolve = BaseHandler.resolve_request

    def noted(self, request):
        match = resolve(self, request)
        bench_probe.note(handler=match.route)
        return match

    BaseHandler.resolve_request = noted
    Path("routes.txt").write_text("\n".join(routes(get_resolver())))


watch_router()
if os.environ["BENCH_CODE"]:
    bench_probe.count_lines(*os.environ["BENCH_CODE"].split(os.pathsep))
