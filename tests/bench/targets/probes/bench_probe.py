"""Runs inside a Python server, and tells the benchmark what each request did. It needs Python 3.12.

    import bench_probe
    bench_probe.count_lines("trac")     # packages, or folders
    bench_probe.watch_sqlite()          # before the application connects
    application = bench_probe.wsgi(application)

Then call `bench_probe.note(handler=...)` wherever the router has chosen. BENCH_STATE names the state folder.
"""

import contextvars
import importlib.util
import json
import os
import re
import sqlite3
import sys

_notes = contextvars.ContextVar("notes")
_WRITE = re.compile(r"\s*(?:(?:INSERT|REPLACE)\b[\w\s]*?\bINTO|UPDATE|DELETE\s+FROM)\s+\W?(\w+)", re.I)
_watching = False


def _append(name):
    path = os.path.join(os.environ["BENCH_STATE"], name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)


def count_lines(*places):
    """Writes down each line the first time that it runs. After that the line costs nothing."""
    roots = tuple(os.path.join(folder, "") for place in places for folder in _folders(place))
    output, monitoring = _append("lines/python"), sys.monitoring

    def on_line(code, number):
        if code.co_filename.startswith(roots):
            os.write(output, f"{code.co_filename}:{number}\n".encode())
        return monitoring.DISABLE

    monitoring.use_tool_id(monitoring.COVERAGE_ID, "bench")
    monitoring.register_callback(monitoring.COVERAGE_ID, monitoring.events.LINE, on_line)
    monitoring.set_events(monitoring.COVERAGE_ID, monitoring.events.LINE)


def _folders(place):
    return [place] if os.path.isabs(place) else importlib.util.find_spec(place).submodule_search_locations


def note(**facts):
    """Adds to the notes of the request that is being served."""
    _notes.get({}).update(facts)


def statement(sql):
    """Notes the table if this SQL writes to one."""
    if (found := _WRITE.match(sql)) and (notes := _notes.get(None)) is not None:
        notes["writes"] = f"{notes.get('writes', '')},{found[1]}"


def watch_sqlite():
    global _watching
    _watching, connect = True, sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statement)
        connection.execute("PRAGMA synchronous = OFF")
        return connection

    sqlite3.connect = sqlite3.dbapi2.connect = traced


def begin(id):
    """Starts the notes of a request, given its X-Bench-Id. For servers that do not speak WSGI."""
    _notes.set({"id": id, **({"writes": ""} if _watching else {})})


def end():
    """Call this before the last byte of the answer goes out."""
    output = _append("notes.jsonl")
    os.write(output, json.dumps(_notes.get()).encode() + b"\n")
    os.close(output)


def wsgi(application):
    def noted(environ, start_response):
        begin(environ.get("HTTP_X_BENCH_ID"))
        try:
            return application(environ, start_response)
        finally:
            end()

    return noted
