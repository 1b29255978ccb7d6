"""Runs in gunicorn, in the state folder: MLflow's tracking server with its accounts, and the probe."""

import os
from pathlib import Path

import bench_probe
from flask import request
from mlflow.server import auth, handlers
from online import online

NO_FUNCTION = {"static", "serve_static_file", "_not_implemented"}

bench_probe.watch_sqlite()
app = auth.create_app()
# Opened once, since each checks its schema, and closed because a connection must not cross a fork.
for store in (auth.store, handlers._get_tracking_store(), handlers._get_model_registry_store()):
    store.engine.dispose()
routes = app.view_functions.keys() - NO_FUNCTION
Path("routes.txt").write_text("\n".join(routes))
if os.environ["BENCH_LINES"]:
    bench_probe.count_lines("mlflow")


@app.teardown_request
def note_handler(error):
    if request.endpoint in routes:
        bench_probe.note(handler=request.endpoint)


application = bench_probe.wsgi(online(app))
