"""Applications from Debian, on PHP's own server."""

import contextlib
import os

from tests.bench.processes import serving
from tests.bench.targets.base import HERE, PASSWORD, PORT, USERNAME, WORKERS, Target, apt_install, run
from tests.bench.targets.mariadb import DATABASE, MariaDb


class PhpTarget(Target):
    """Serves `state`/www. Its data is in SQLite, as for any Target."""

    packages: tuple[str, ...]
    lines_are_cheap = False  # with pcov, a WordPress page takes three to six times as long
    probe = ""  # a file beside NAME.toml that defines bench_handler(): see probes/probe.php

    def install(self):
        apt_install("php-cli", "php-pcov", "php-gd", "php-xml", "php-mbstring", *self.packages)

    def document_root(self, state):
        return state / "www"

    def code_root(self, state):
        """The folder whose lines are counted."""
        return self.document_root(state)

    def environment(self, origin):
        account = {"BENCH_USERNAME": USERNAME, "BENCH_PASSWORD": PASSWORD, "BENCH_DATABASE": DATABASE}
        return {"PATH": os.environ["PATH"], "BENCH_ORIGIN": origin, **account}

    def serve(self, state, origin):
        (state / "lines").mkdir(exist_ok=True)
        settings = {
            "opcache.enable_cli": 1,
            "sendmail_path": "true",
            "mysqli.default_host": "127.0.0.1",
            "session.save_path": state,
            "sys_temp_dir": state,
            "auto_prepend_file": HERE / "probes/probe.php",
            "pcov.enabled": int(self.count_lines),
            "pcov.directory": self.code_root(state),
        }
        command = ["php", *(f"-d{name}={value}" for name, value in settings.items())]
        command += ["-S", f"127.0.0.1:{PORT}", "-t", self.document_root(state)]
        variables = self.environment(origin) | {
            "PHP_CLI_SERVER_WORKERS": str(WORKERS),
            "BENCH_STATE": str(state),
            "BENCH_PROBE": str(self.folder / self.probe) if self.probe else "",
        }
        return serving(command, PORT, state / "php.log", env=variables)


class PhpMariaDbTarget(PhpTarget):
    """Its data is in the database DATABASE, which USERNAME reaches on 127.0.0.1 with PASSWORD."""

    database: MariaDb  # while it runs

    def install(self):
        super().install()
        apt_install("mariadb-server", "php-mysql")

    def fill(self, state):
        """Puts the application in `state`/www and its records in the running database."""
        raise NotImplementedError

    def sql(self, state, statements):
        run("mariadb", *self.database.client_options, input=statements)

    def seed(self, state):
        self.database = MariaDb(state, {})
        self.database.create()
        with self.database.running():
            # The account reaches its own database and nothing else: no files, no other accounts.
            account = f"{USERNAME}@'127.0.0.1'"
            self.sql(
                state,
                f"CREATE DATABASE {DATABASE}; CREATE USER {account} IDENTIFIED BY '{PASSWORD}';"
                f"GRANT ALL ON {DATABASE}.* TO {account};",
            )
            self.fill(state)

    @contextlib.contextmanager
    def serve(self, state, origin):
        self.database = MariaDb(state, self.facts.get("volatile", {}))
        with self.database.running(), super().serve(state, origin):
            yield

    def rows(self, state):
        return self.database.rows()

    def stamp(self, state):
        return self.database.writes()

    def wrote(self, state, exchange):
        return not exchange.quiet

    def snapshot(self, state):
        self.database.snapshot()

    def reset(self, state):
        self.database.reset()
