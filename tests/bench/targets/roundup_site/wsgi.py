"""Serves the tracker at /tracker/, with the benchmark's probe."""

import json
import os
from pathlib import Path

import bench_probe
import handlers
from roundup.cgi.wsgi_handler import RequestDispatcher

PREFIX = "/tracker"

if os.environ["BENCH_LINES"]:
    bench_probe.count_lines("roundup", os.path.abspath("tracker"))
bench_probe.watch_sqlite()
dispatcher = RequestDispatcher(os.path.abspath("tracker"))
handlers.watch()
Path("routes.json").write_text(json.dumps(sorted(handlers.table(dispatcher.tracker))))


@bench_probe.wsgi
def application(environ, start_response):
    if not environ["PATH_INFO"].startswith(f"{PREFIX}/"):
        start_response("404 Not Found", [("Content-Type", "text/plain")])
        return [b"Not found"]
    environ.update(SCRIPT_NAME=PREFIX, PATH_INFO=environ["PATH_INFO"].removeprefix(PREFIX))
    # Roundup writes its answer as it goes. It is kept back, so that the notes are there before it is.
    body = []

    def start(*arguments):
        start_response(*arguments)
        return body.append

    dispatcher(environ, start)
    return body
