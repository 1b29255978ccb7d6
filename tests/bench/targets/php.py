"""WordPress and Adminer, from Debian, on PHP's own server and MariaDB."""

import contextlib
import getpass
import json
import os
import re
import shutil
import subprocess
from urllib.parse import urlencode

from tests.bench.damage import mariadb_rows
from tests.bench.processes import serving
from tests.bench.targets.base import HERE, PASSWORD, PORT, USERNAME, WORKERS, Target, run

DATABASE = "site"
DATABASE_PORT = 3306
_STACK = ("mariadb-server", "php-cli", "php-mysql", "php-gd", "php-xml", "php-mbstring")


class PhpTarget(Target):
    packages: tuple[str, ...]

    def install(self):
        packages = [*_STACK, *self.packages]
        if subprocess.run(["dpkg", "--status", *packages], capture_output=True).returncode:
            apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
            apt = apt if os.geteuid() == 0 else ["sudo", *apt]
            run(*apt, "update")
            run(*apt, "install", "--yes", "--no-install-recommends", *packages)

    def fill(self, state):
        """Puts the application in `state`/www and its records in the running database."""
        raise NotImplementedError

    def seed(self, state):
        run("mariadb-install-db", *self._options(state), "--skip-test-db")
        with self._database(state):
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
        settings = (
            "-dopcache.enable_cli=1",
            "-dsendmail_path=true",
            "-dmysqli.default_host=127.0.0.1",
            f"-dsession.save_path={state}",
            f"-dsys_temp_dir={state}",
        )
        command = ["php", *settings, "-S", f"127.0.0.1:{PORT}", "-t", state / "www"]
        variables = {**self.environment(origin), "PHP_CLI_SERVER_WORKERS": str(WORKERS)}
        with self._database(state), serving(command, PORT, state / "php.log", env=variables):
            yield

    def environment(self, origin):
        account = {"BENCH_USERNAME": USERNAME, "BENCH_PASSWORD": PASSWORD, "BENCH_DATABASE": DATABASE}
        return {"PATH": os.environ["PATH"], "BENCH_ORIGIN": origin, **account}

    def rows(self, state):
        options = ("--xml", "--hex-blob", "--routines", "--events", "--all-databases", "--force")
        # The dump is whole, yet ends in an error, when a crawler has dropped a table that a view needs.
        dump = run("mariadb-dump", *self._client(state), *options, check=False, errors="replace")
        return mariadb_rows(dump, DATABASE)

    def sql(self, state, statements):
        run("mariadb", *self._client(state), input=statements)

    def _client(self, state):
        return "--no-defaults", f"--socket={state}/mariadb.sock", "--user=root"

    def _options(self, state):
        return (
            "--no-defaults",
            f"--datadir={state}/mariadb",
            f"--user={getpass.getuser()}",
            "--innodb-log-file-size=8M",
            "--innodb-flush-log-at-trx-commit=0",
            "--skip-name-resolve",
        )

    def _database(self, state):
        places = (f"--socket={state}/mariadb.sock", "--bind-address=127.0.0.1", f"--port={DATABASE_PORT}")
        command = ["/usr/sbin/mariadbd", *self._options(state), *places]
        return serving(command, DATABASE_PORT, state / "mariadb.log")


class WordPress(PhpTarget):
    name = "wordpress"
    packages = ("wordpress", "wordpress-theme-twentytwentyone")
    seed_files = ("php.py", "wordpress_config.php", "wordpress_seed.php")

    def fill(self, state):
        run("cp", "--recursive", "--dereference", "/usr/share/wordpress", state / "www")
        shutil.copy(HERE / "wordpress_config.php", state / "www/wp-config.php")
        run("php", HERE / "wordpress_seed.php", cwd=state / "www", env=self.environment("http://127.0.0.1"))

    def log_in(self, client):
        client.fetch("/wp-login.php", urlencode({"log": USERNAME, "pwd": PASSWORD}))

    def routes(self, state, client):
        www = state / "www"
        scripts = [path.relative_to(www) for path in (*www.glob("*.php"), *www.glob("wp-admin/*.php"))]
        api = json.loads(client.fetch("/wp-json/"))["routes"]
        return [*(re.escape(f"/{path}") for path in scripts), *(f"/wp-json{route}/?" for route in api)]


class Adminer(PhpTarget):
    name = "adminer"
    packages = ("adminer",)
    seed_files = ("php.py", "adminer_seed.sql")

    def fill(self, state):
        (state / "www").mkdir()
        shutil.copy("/usr/share/adminer/adminer.php", state / "www/index.php")
        self.sql(state, f"USE {DATABASE};" + (HERE / "adminer_seed.sql").read_text())

    def log_in(self, client):
        fields = {"driver": "server", "server": "", "username": USERNAME, "password": PASSWORD, "db": ""}
        client.fetch("/")
        client.fetch("/", urlencode({f"auth[{name}]": value for name, value in fields.items()}))

    def routes(self, state, client):
        return [r"/(index\.php)?"]
