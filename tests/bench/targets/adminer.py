"""Adminer, from Debian: one script, which chooses a page by the first of some parameters that is present."""

import contextlib
import re
import shutil
from pathlib import Path
from urllib.parse import urlencode

from dedup import parameters
from tests.bench.targets.base import OTHER_USERNAME, PASSWORD, USERNAME
from tests.bench.targets.mariadb import DATABASE
from tests.bench.targets.php import PhpMariaDbTarget

SOURCE = Path("/usr/share/adminer")
# These fields of a POST are acted on before any page is chosen.
_SESSION_FIELDS = ("lang", "auth", "logout")
_ALIASES = {"callf": "call", "function": "procedure", "status": "variables", "import": "sql"}
_WITHOUT_DATABASE = {"sql", "dump", "database", "processlist", "privileges", "user", "variables", "script"}
_NOT_IN_MARIADB = {"scheme", "sequence", "type"}


class Adminer(PhpMariaDbTarget):
    name = "adminer"
    packages = ("adminer",)
    seed_files = ("mariadb.py", "adminer.py", "adminer_seed.sql")

    def fill(self, state):
        (state / "www").mkdir()
        shutil.copy(SOURCE / "adminer.php", state / "www/index.php")
        self.sql(state, f"USE {DATABASE};" + (self.folder / "adminer_seed.sql").read_text())
        reader = f"{OTHER_USERNAME}@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'"
        self.sql(state, f"GRANT SELECT ON {DATABASE}.* TO {reader}")

    def log_in(self, client, username=USERNAME):
        fields = {"driver": "server", "server": "", "username": username, "password": PASSWORD, "db": ""}
        client.fetch("/")
        page = client.fetch("/", urlencode({f"auth[{name}]": value for name, value in fields.items()}))
        client.memo["token"] = re.findall(r"""name=.token. value=.([\d:]+)""", page)[0]
        client.memo["page"] = f"/?username={username}&db={DATABASE}&sql="

    def signed_in(self, client):
        with contextlib.suppress(OSError, KeyError):
            return 'name="logout"' in client.fetch(client.memo["page"])
        return False

    def tokens(self, client, request):
        return {"token": client.memo["token"]}

    def _pages(self):
        """In the order in which the source of its index.php tries them."""
        index = (SOURCE / "adminer/index.php").read_text()
        pages = re.findall(r'isset\(\$_GET\["(\w+)"\]\)\) \{\s+include', index)
        return [page for page in pages if page not in _NOT_IN_MARIADB]

    def routes(self, state, client):
        return {*self._pages(), *_SESSION_FIELDS, "server", "db"}

    def handler(self, state, exchange):
        # PHP's server hands every path that is no file to index.php.
        if not re.match(r"\w+://[^/]+/(index\.php)?(\?|$)", exchange.request.url):
            return None
        given = parameters(exchange.request)
        query = {_ALIASES.get(each.name, each.name): each.value for each in given if each.place == "query"}
        posted = {each.name.partition("[")[0] for each in given if each.place != "query"}
        if "select" in query and posted & {"edit", "clone"} and "save" not in posted:
            query["edit"] = ""
        pages = [page for page in self._pages() if query.get("db") or page in _WITHOUT_DATABASE]
        chosen = [name for name in _SESSION_FIELDS if name in posted] + [p for p in pages if p in query]
        return chosen[0] if chosen else "db" if query.get("db") else "server"

    def accepted(self, exchange):
        # A message about the event scheduler stands on the database's own page.
        error = re.search(rb"class='error'>(?!<code)|name=\"auth\[username\]\"", exchange.body)
        return super().accepted(exchange) and not error
