"""Keycloak, from Maven Central: React consoles with hash routes, behind OIDC, on PostgreSQL."""

import contextlib
import hashlib
import os
import shutil
import time
from urllib.parse import urlsplit

from filelock import FileLock

from tests.bench.processes import serving
from tests.bench.targets.base import CACHE, HERE, PASSWORD, PORT, USERNAME, Target, apt_install, run
from tests.bench.targets.client import Client
from tests.bench.targets.keycloak_site import oidc, postgres, seed

VERSION = "26.0.7"
_SOURCES = sorted((HERE / "keycloak_site").glob("*.java"))
# These are built into the server, so each version of them has its own copy.
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()
_HOME = CACHE / f"keycloak-{VERSION}-{_DIGEST[:12]}"
_ROUTES = _HOME / "routes.txt"
_JAVA = "-Xmx768m -Xms256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djava.net.preferIPv4Stack=true"
# The consoles' tokens last twice as long.
_TOKEN_SECONDS = 30


class Keycloak(Target):
    name = "keycloak"
    seed_files = ("keycloak.py", "keycloak_site/seed.py", "keycloak_site/postgres.py")

    def install(self):
        apt_install("postgresql")
        if not (shutil.which("mvn") and shutil.which("javac")):
            apt_install("maven", "default-jdk-headless")
        with FileLock(f"{_HOME}.lock"):
            if not _ROUTES.exists():
                _build()

    def seed(self, state):
        postgres.create(state)
        origin = f"http://127.0.0.1:{PORT}"
        with self.serve(state, origin):
            client = Client(origin)
            self.log_in(client)
            seed.fill(client)
            postgres.clear(self.facts["volatile"]["tables"])
        for log in state.glob("*.log"):
            log.unlink()

    @contextlib.contextmanager
    def serve(self, state, origin):
        variables = {
            "PATH": os.environ["PATH"],
            "BENCH_STATE": str(state),
            "JAVA_OPTS": f"{_JAVA} -Dkc.io.tmpdir={state}",
            "KC_BOOTSTRAP_ADMIN_USERNAME": USERNAME,
            "KC_BOOTSTRAP_ADMIN_PASSWORD": PASSWORD,
        }
        options = (
            *("--http-enabled=true", "--http-host=127.0.0.1", f"--http-port={PORT}", f"--hostname={origin}"),
            f"--db-url=jdbc:postgresql://127.0.0.1:{postgres.PORT}/{postgres.DATABASE}",
            f"--db-username={postgres.USER}",
            "--cache=local",
            "--log-level=warn",
        )
        command = [_HOME / "bin/kc.sh", "start", "--optimized", *options]
        with postgres.serve(state), serving(command, PORT, state / "keycloak.log", env=variables):
            yield

    def log_in(self, client, username=USERNAME):
        oidc.keep_cookies(client)
        _use_token(client, oidc.ADMIN, username)

    def signed_in(self, client):
        # The token is bought anew with the cookies, so both are tried.
        client.memo.clear()
        try:
            _use_token(client, oidc.ADMIN)
        except (OSError, LookupError):
            return False
        return super().signed_in(client)

    def peer_session(self, client):
        answer = oidc.grant(client, "password", client_id="admin-cli", username=USERNAME, password=PASSWORD)
        return client.cookies, {"Authorization": f"Bearer {answer['access_token']}"}

    def tokens(self, client, request):
        path = urlsplit(request.url).path
        for_account = path.startswith("/realms/master/account") or oidc.ACCOUNT.encode() in request.body
        console = oidc.ACCOUNT if for_account and not path.startswith("/admin/") else oidc.ADMIN
        answer = _use_token(client, console)
        if path.endswith("/token") and b"code_verifier" in request.body:
            return oidc.code(client, console)
        if path.endswith("/logout-confirm"):
            return oidc.logout_form(client)
        return {"refresh_token": answer["refresh_token"], "id_token_hint": answer["id_token"]}

    def routes(self, state, client):
        return set(_ROUTES.read_text().split())

    def accepted(self, exchange):
        # OIDC refuses by a redirect, and the login form by a message.
        refused = "error=" in exchange.header("location") or b'id="input-error' in exchange.body
        return super().accepted(exchange) and not refused

    def rows(self, state):
        return postgres.rows()

    def stamp(self, state):
        return postgres.stamp(state)

    def snapshot(self, state):
        # Sessions are also held in memory, so a reset leaves their tables alone.
        self._tables = postgres.rows().keys() - self.facts["volatile"]["tables"].keys()
        postgres.snapshot(self._tables)

    def reset(self, state):
        postgres.restore(self._tables)
        (state / "restored").touch()  # for Forget.java


def _use_token(client, console, username=None):
    """Puts a live token of this console into the client's headers."""
    bought, answer = client.memo.get(console, (None, None))
    if username or not answer or time.monotonic() - bought > _TOKEN_SECONDS:
        client.headers.clear()
        answer = oidc.grant(client, "authorization_code", **oidc.code(client, console, username))
        client.memo[console] = time.monotonic(), answer
    client.headers["Authorization"] = f"Bearer {answer['access_token']}"
    return answer


def _build():
    shutil.rmtree(_HOME, ignore_errors=True)
    _HOME.mkdir()
    artifact = f"org.keycloak:keycloak-quarkus-dist:{VERSION}:tar.gz"
    run(
        "mvn", "--quiet", "dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={_HOME}", cwd=_HOME
    )
    [archive] = _HOME.glob("*.tar.gz")
    run("tar", "--extract", "--strip-components=1", "--file", archive, cwd=_HOME)
    archive.unlink()

    libraries, probe = _HOME / "lib/lib/main", _HOME / "probe"
    class_path = os.pathsep.join(map(str, (probe, libraries / "*", _HOME / "lib/lib/boot/*")))
    run("javac", "-proc:none", "-cp", class_path, "-d", probe, *_SOURCES)
    # Keycloak looks for filters only in jars that have this file.
    (probe / "META-INF").mkdir()
    (probe / "META-INF/beans.xml").touch()
    run("jar", "--create", "--file", _HOME / "providers/probe.jar", "-C", probe, ".")
    run(_HOME / "bin/kc.sh", "build", "--db=postgres")
    _ROUTES.write_text(run("java", "-cp", class_path, "bench.Routes", *libraries.glob("org.keycloak.*.jar")))
