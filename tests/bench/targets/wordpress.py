"""WordPress, from Debian. A handler is a script with its action, a REST route, or a kind of public page."""

import functools
import json
import re
import shutil
from pathlib import Path
from urllib.parse import urlencode

from tests.bench.targets import files
from tests.bench.targets.base import PASSWORD, USERNAME, run
from tests.bench.targets.php import PhpMariaDbTarget

SOURCE = Path("/usr/share/wordpress")
AJAX = "/wp-admin/admin-ajax.php"
# The kinds of public page, in the order in which the template loader tries them.
_VIEWS = "robots feed trackback embed search home attachment single page category tag author date".split()  # noqa: SIM905
_ACTION = r"(?:\$(?:do)?action|\$_\w+\['action'\]|\$wp_list_table->current_action\(\))"


@functools.cache
def _scripts():
    """Each script that can be asked for by itself, and each action that its source tests for."""
    table = set()
    for path in (*SOURCE.glob("*.php"), *SOURCE.glob("wp-admin/*.php")):
        source, script = path.read_text(), f"/{path.relative_to(SOURCE)}"
        if not re.search(r"require.*/(admin|wp-load|user-edit)\.php'", source) or "-header" in script:
            continue
        actions = re.findall(rf"'([\w-]+)' === {_ACTION}", source)
        for indent, cases in re.findall(rf"^(\t*)switch \( {_ACTION} \) \{{(.*?)^\1\}}", source, re.M | re.S):
            actions += re.findall(rf"^{indent}\tcase '([\w-]+)':", cases, re.M)
        if script == AJAX:
            actions = re.findall(r"^\t'([\w-]+)',$", source, re.M)
        table |= {script, *(f"{script} {action}" for action in actions)}
    return table - {AJAX}


class WordPress(PhpMariaDbTarget):
    name = "wordpress"
    packages = ("wordpress", "wordpress-theme-twentytwentyone")
    seed_files = ("mariadb.py", "wordpress_config.php", "wordpress_seed.php")
    probe = "wordpress_probe.php"

    def fill(self, state):
        run("cp", "--recursive", "--dereference", SOURCE, state / "www")
        shutil.copy(self.folder / "wordpress_config.php", state / "www/wp-config.php")
        script = self.folder / "wordpress_seed.php"
        run("php", script, cwd=state / "www", env=self.environment("http://127.0.0.1"))

    def log_in(self, client, username=USERNAME):
        client.fetch("/wp-login.php", urlencode({"log": username, "pwd": PASSWORD}))

    def routes(self, state, client):
        api = json.loads(client.fetch("/wp-json/"))["routes"]
        return {*_scripts(), *(f"/wp-json{route}" for route in api), *(f"/ {view}" for view in _VIEWS)}

    def handler(self, state, exchange):
        script = exchange.notes.get("handler") or ""
        if script.startswith(("/wp-json", AJAX)):
            return script
        if script == "/index.php":
            return next((f"/ {view}" for view in _VIEWS if f"is_{view}" in exchange.notes["views"]), None)
        names = (f"{script} {exchange.notes.get('action')}", script)
        return next((name for name in names if name in _scripts()), None)

    def accepted(self, exchange):
        refused = re.search(rb'\A(-1|0)\Z|\A\{"success":false|<wp_error |id="login_error"', exchange.body)
        signed_out = "loggedout=true" in exchange.header("location")
        return signed_out or (super().accepted(exchange) and not refused)

    def wrote(self, state, exchange):
        # Each action of the administration checks its nonce. Pages that are merely viewed run writes too.
        confirmed = exchange.notes.get("confirmed", False)
        if confirmed or exchange.request.method == "GET":
            return confirmed
        volatile = "|".join(rule["pattern"] for rule in self.facts["volatile"]["rows"])
        saved = any(not re.fullmatch(volatile, name) for name in exchange.notes.get("saved", ()))
        return super().wrote(state, exchange) or saved

    def rows(self, state):
        return super().rows(state) | {"(files)": files.rows(state / "www/wp-content")}

    def snapshot(self, state):
        super().snapshot(state)
        files.mirror(state / "www/wp-content", state / "wp-content.snapshot")

    def reset(self, state):
        super().reset(state)
        files.mirror(state / "wp-content.snapshot", state / "www/wp-content")
