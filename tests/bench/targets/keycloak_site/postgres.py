"""A PostgreSQL server in the state folder, whose tables can be read and restored while Keycloak runs."""

import contextlib
import json
import time
from pathlib import Path

from tests.bench.processes import serving
from tests.bench.targets.base import run
from tests.bench.targets.gitea_site.unprivileged import as_nobody, hand_over
from tests.bench.targets.sqlite import keyed

PORT = 5432
USER = DATABASE = "postgres"
_KEYS = """
SELECT json_object_agg(relname, ARRAY(
    SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY(indkey)
    WHERE indrelid = pg_class.oid AND indisprimary ORDER BY attnum
)) FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
"""


def _program(name):
    return max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))


def _sql(statements):
    place = ("--host=127.0.0.1", f"--port={PORT}", f"--username={USER}", DATABASE)
    return run(_program("psql"), "-XAtq", "--set=ON_ERROR_STOP=1", *place, input=statements)


def create(state):
    hand_over(state)
    options = (f"--username={USER}", "--auth=trust", "--encoding=UTF8", "--no-locale", "--wal-segsize=1")
    run(*as_nobody(_program("initdb"), "--no-sync", *options, state / "postgres"), cwd=state)


@contextlib.contextmanager
def serve(state):
    hand_over(state)
    settings = ("listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "autovacuum=off")
    options = [
        f"--{each}" for each in (*settings, f"port={PORT}", "log_statement=mod", "log_checkpoints=off")
    ]
    command = as_nobody(_program("postgres"), "-D", state / "postgres", *options)
    with serving(command, PORT, state / "postgres.log", cwd=state):
        # The port opens a moment before the server takes clients.
        while "rejecting" in run(_program("pg_isready"), "--host=127.0.0.1", f"--port={PORT}", check=False):
            time.sleep(0.05)
        yield


def stamp(state):
    """Each statement that writes is logged before it runs."""
    return (state / "postgres.log").stat().st_size


def rows():
    keys = json.loads(_sql(_KEYS))
    tables = " UNION ALL ".join(f"SELECT '{name}', (SELECT json_agg(t) FROM {name} t)" for name in keys)
    found = json.loads(_sql(f"SELECT json_object_agg(name, content) FROM ({tables}) AS t(name, content)"))
    return {name: keyed(found[name] or (), keys[name]) for name in keys}


def snapshot(tables):
    copies = "".join(f"CREATE TABLE snapshot.{name} AS TABLE {name};" for name in tables)
    _sql(f"BEGIN; DROP SCHEMA IF EXISTS snapshot CASCADE; CREATE SCHEMA snapshot; {copies} COMMIT;")


def restore(tables):
    copies = "".join(f"DELETE FROM {name}; INSERT INTO {name} TABLE snapshot.{name};" for name in tables)
    # A replica checks no foreign keys, so the order of the tables does not matter.
    _sql(f"SET session_replication_role = replica; BEGIN; {copies} COMMIT;")


def clear(tables):
    _sql(f"TRUNCATE {', '.join(tables)}")
