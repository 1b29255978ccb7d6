"""A MariaDB server of one's own, whose query log tells which tables to read again and to restore."""

import contextlib
import getpass
import re
import subprocess
import threading

from tests.bench.processes import serving
from tests.bench.targets.base import run
from tests.bench.targets.sqlite import keyed

DATABASE = "site"
DATABASE_PORT = 3306
SCHEMA = "(schema)"

_LOGGED = re.compile(r"^[\d :]*\t+ *\d+ (Query|Execute|[A-Z][\w ]+)\t", re.M)
_ROW_WRITE = re.compile(
    r"\s*(?:(?:INSERT|REPLACE)\b[\w\s]*?\bINTO|UPDATE|DELETE\s+FROM)\s+`?(\w+)`?(?:\s*\(|\s+(?:SET|WHERE|VALUES)\b|\s*$)",
    re.I,
)
_WRITE = re.compile(
    r"\s*(INSERT|REPLACE|UPDATE|DELETE|CREATE|ALTER|DROP|RENAME|TRUNCATE|GRANT|REVOKE|LOAD|OPTIMIZE|REPAIR"
    r"|CALL|SET\s+PASSWORD)\b",
    re.I,
)
# Columns, indexes, views, triggers, routines and events, each as a name and a definition.
_DEFINITIONS = " UNION ALL ".join(
    f"SELECT CONCAT_WS(' ', '{source}', {name}) AS name, CONCAT_WS(' ', {text}) AS definition"
    f" FROM information_schema.{source} WHERE {owner} = '{DATABASE}'"
    for source, owner, name, text in (
        ("schemata", "schema_name", "schema_name", "default_collation_name"),
        ("tables", "table_schema", "table_name", "engine, table_collation, table_comment"),
        ("columns", "table_schema", "table_name, column_name", "column_type, is_nullable, column_default"),
        ("statistics", "table_schema", "table_name, index_name, column_name", "non_unique"),
        ("referential_constraints", "constraint_schema", "constraint_name", "update_rule, delete_rule"),
        ("views", "table_schema", "table_name", "view_definition"),
        ("triggers", "trigger_schema", "trigger_name", "action_timing, event_manipulation, action_statement"),
        ("routines", "routine_schema", "routine_name", "routine_definition"),
        ("events", "event_schema", "event_name", "status, interval_value, event_definition"),
    )
)
_DEFINITIONS += " UNION ALL SELECT CONCAT_WS(' ', 'accounts', user, host), priv FROM mysql.global_priv"
_TABLES = f"""SELECT table_name, (
        SELECT GROUP_CONCAT(column_name) FROM information_schema.statistics
        WHERE table_schema = '{DATABASE}' AND table_name = t.table_name AND index_name = 'PRIMARY'
    ) AS primary_key
    FROM information_schema.tables t WHERE table_schema = '{DATABASE}' AND table_type = 'BASE TABLE'"""


class MariaDb:
    def __init__(self, state, volatile):
        self.state = state
        self.client_options = ("--no-defaults", f"--socket={state}/mariadb.sock", "--user=root")
        self._server_options = (
            "--no-defaults",
            f"--datadir={state}/mariadb",
            f"--user={getpass.getuser()}",
            "--innodb-log-file-size=8M",
            "--innodb-flush-log-at-trx-commit=0",
            "--innodb-file-per-table=0",
            "--debug-no-sync",
            "--skip-name-resolve",
        )
        self._volatile = volatile
        self._lock = threading.Lock()
        self._writes = 0
        self._unread = {SCHEMA}  # tables written since they were read; SCHEMA stands for all of them
        self._rows, self._keys, self._linked = {}, {}, False

    def create(self):
        run("mariadb-install-db", *self._server_options, "--skip-test-db")

    @contextlib.contextmanager
    def running(self):
        log = self.state / "queries.log"
        log.write_bytes(b"")
        command = [
            "/usr/sbin/mariadbd",
            *self._server_options,
            f"--socket={self.state}/mariadb.sock",
            "--bind-address=127.0.0.1",
            f"--port={DATABASE_PORT}",
            "--general-log",
            f"--general-log-file={log}",
        ]
        client = ["mariadb", *self.client_options, "--batch", "--unbuffered", "--force", "--binary-as-hex"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with (
            serving(command, DATABASE_PORT, self.state / "mariadb.log"),
            subprocess.Popen(client, **pipes) as self._client,
            log.open("rb") as self._log,
        ):
            self._query("SET sql_log_off = 1, foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")
            yield

    def _query(self, statements):
        """The rows that the statements give, through one lasting connection."""
        self._client.stdin.write(f"{statements};\nSELECT 1 AS `(end)`;\n".encode())
        self._client.stdin.flush()
        lines = []
        while (line := self._client.stdout.readline()) not in (b"(end)\n", b""):
            lines.append(line[:-1].decode(errors="replace").split("\t"))
        self._client.stdout.readline()
        return [dict(zip(lines[0], values, strict=True)) for values in lines[1:]]

    def writes(self):
        """How many statements have tried to write lasting data."""
        with self._lock:
            parts = _LOGGED.split(self._log.read().decode(errors="replace"))
            for command, text in zip(parts[1::2], parts[2::2], strict=True):
                if command in ("Query", "Execute") and (verb := _WRITE.match(text)):
                    table = found[1] if (found := _ROW_WRITE.match(text)) else SCHEMA
                    self._unread.add(table)
                    self._writes += verb[1].upper() != "CALL" and not self._is_volatile(table, text)
            return self._writes

    def _is_volatile(self, table, statement):
        """A statement on a volatile row spells out the value that makes it so."""
        return table in self._volatile.get("tables", ()) or any(
            rule["column"].startswith(f"{table}.") and re.search(f"'(?:{rule['pattern']})'", statement)
            for rule in self._volatile.get("rows", ())
        )

    def rows(self):
        self.writes()
        with self._lock:
            unread, self._unread = self._unread, set()
        if SCHEMA in unread:
            self._keys = {row["table_name"]: row["primary_key"] for row in self._query(_TABLES)}
            self._rows = {SCHEMA: keyed(self._query(_DEFINITIONS), ["name"])}
            self._linked = any(name.startswith(("referential", "triggers")) for (name,) in self._rows[SCHEMA])
        for table in self._affected(unread):
            keys = [] if self._keys[table] == "NULL" else self._keys[table].split(",")
            self._rows[table] = keyed(self._query(f"SELECT * FROM {_quoted(table)}"), keys)
        return dict(self._rows)

    def _affected(self, written):
        """A trigger or a foreign key can carry a write to any other table."""
        return (
            set(self._keys) if SCHEMA in written or (written and self._linked) else written & set(self._keys)
        )

    def snapshot(self):
        self._saved = self.rows(), dict(self._keys)
        options = ("--routines", "--events", "--add-drop-database", "--databases", DATABASE)
        self._dump = run("mariadb-dump", *self.client_options, "--hex-blob", *options)
        copies = (f"CREATE TABLE snapshot.`{name}` AS SELECT * FROM {_quoted(name)}" for name in self._keys)
        self._query(";".join(["CREATE OR REPLACE DATABASE snapshot", *copies]))
        self._query("CREATE TABLE snapshot.`(accounts)` AS SELECT * FROM mysql.global_priv")

    def reset(self):
        now, (rows, keys) = self.rows(), self._saved
        if now[SCHEMA] != rows[SCHEMA]:
            run("mariadb", *self.client_options, input=f"SET sql_log_off = 1;\n{self._dump}")
            self._query(
                "REPLACE INTO mysql.global_priv SELECT * FROM snapshot.`(accounts)`; FLUSH PRIVILEGES"
            )
        else:
            for table in (table for table in keys if now[table] != rows[table]):
                name = _quoted(table)
                self._query(f"DELETE FROM {name}; INSERT INTO {name} SELECT * FROM snapshot.`{table}`")
        self._rows, self._keys = dict(rows), dict(keys)


def _quoted(table):
    return f"{DATABASE}.`{table.replace('`', '``')}`"
