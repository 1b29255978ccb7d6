"""Runs in gunicorn, in the state folder: Label Studio with the probe."""

import os
from pathlib import Path
from urllib.parse import parse_qs

import bench_probe
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import Resolver404, URLResolver, get_resolver, resolve
from online import online

# Files, and Django's own back office, to which no account of Label Studio has a key.
NO_FUNCTION = ("django.views.static.", "core.utils.static_serve.", "django.contrib.", "django_rq.")
ACTIONS = "data_manager.api.ProjectActionsAPI"
# Each request that is not a GET notes when its user was last active, even one that only reads.
ACTIVITY = 'UPDATE "htx_user" SET "last_activity"'

_statement = bench_probe.statement
bench_probe.statement = lambda sql: sql.startswith(ACTIVITY) or _statement(sql)
bench_probe.watch_sqlite()
site = get_wsgi_application()


def name(view):
    owner = getattr(view, "view_class", None) or getattr(view, "cls", view)
    # One view set serves several routes, each with its own methods.
    methods = sorted(set(getattr(view, "actions", {}).values()))
    return " ".join([f"{owner.__module__}.{owner.__name__}", *methods])


def views(resolver):
    for entry in resolver.url_patterns:
        if not isinstance(entry, URLResolver):
            yield name(entry.callback)
        elif entry.namespace != "admin":
            yield from views(entry)


def route_table():
    found = {view for view in views(get_resolver()) if not view.startswith(NO_FUNCTION)}
    return found | {f"{ACTIONS} {action}" for action in settings.DATA_MANAGER_ACTIONS}


ROUTES = route_table()
Path("routes.txt").write_text("\n".join(ROUTES))
connections.close_all()  # before the workers fork
if os.environ["BENCH_LINES"]:
    bench_probe.count_lines("label_studio")


def routed(environ, start_response):
    # A middleware adds the slash that a path lacks, with no redirect.
    for path in (environ["PATH_INFO"], environ["PATH_INFO"] + "/"):
        try:
            view = name(resolve(path).func)
        except Resolver404:
            continue
        action = parse_qs(environ["QUERY_STRING"]).get("id", [""])[-1]
        bench_probe.note(handler=next((each for each in (f"{view} {action}", view) if each in ROUTES), ""))
        break
    return site(environ, start_response)


application = bench_probe.wsgi(online(routed))
