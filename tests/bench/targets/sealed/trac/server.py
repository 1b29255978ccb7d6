"""Runs in gunicorn, in the state folder: Trac behind its own Basic authentication, with the probe."""

import os
from pathlib import Path

import bench_probe
import routing
from trac.env import Environment
from trac.web.auth import BasicAuthentication
from trac.web.main import RequestDispatcher, dispatch_request
from trac.web.standalone import AuthenticationMiddleware

PROJECT = os.path.abspath("project")
ROUTES = set(Path("routes.txt").read_text().splitlines())

bench_probe.watch_sqlite()
Environment(PROJECT).shutdown()  # imports every component once, before the workers fork
if os.environ["BENCH_LINES"]:
    bench_probe.count_lines("trac", "tracopt")

_pre_process, _dispatch = RequestDispatcher._pre_process_request, RequestDispatcher.dispatch


def pre_process(dispatcher, request, component):
    if (name := routing.handler(component, request)) in ROUTES:
        bench_probe.note(handler=name)
    return _pre_process(dispatcher, request, component)


def dispatch(dispatcher, request):
    try:
        _dispatch(dispatcher, request)
    finally:
        # A form that fails its checks comes back as a 200 or a redirect, with a warning.
        bench_probe.note(warned=bool(vars(request).get("chrome", {}).get("warnings")))


RequestDispatcher._pre_process_request, RequestDispatcher.dispatch = pre_process, dispatch
trac = AuthenticationMiddleware(dispatch_request, {"*": BasicAuthentication("htpasswd", "Survey")}, "project")


def buffered(environ, start_response):
    """Trac writes its answer and saves the session afterwards. Here the answer waits for both."""
    parts = []

    def start(*head):
        start_response(*head)
        return parts.append

    parts.extend(trac(environ | {"trac.env_path": PROJECT}, start))
    return parts


application = bench_probe.wsgi(buffered)
