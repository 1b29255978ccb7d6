"""A real Apache, with a folder for each scheme of HTTP authentication. It runs no service."""

import base64
import hashlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.waiting import until

USER, DOMAIN, PASSWORD = "ann", "CORP", "s3cr@t pass"
_MODULES = "mpm_prefork authn_core authn_file authz_core authz_user auth_basic auth_digest auth_gssapi"
_MODULES += " dir mime cgi env ssl"
_WINDOWS = "AuthType GSSAPI\nAuthName corp\nGssapiAllowedMech ntlmssp\nGssapiConnectionBound On"
_FOLDERS = {
    "basic": "AuthType Basic\nAuthName basic\nAuthUserFile HOME/basic.users",
    "digest": "AuthType Digest\nAuthName plant\nAuthUserFile HOME/digest.users\nAuthDigestNonceLifetime 1",
    "windows": _WINDOWS,
    "both": f"{_WINDOWS}\nGssapiBasicAuth On",
}
_PAGE = """<a href="status.html?unit=1">Status</a>
<script>fetch(atob('ZWNoby5jZ2k='), {method: 'POST', body: 'text=' + 'x'.repeat(100000)})</script>"""
_ECHO = "#!/bin/sh\nprintf 'Content-Type: text/plain\\nX-Length: %s\\n\\n' $(wc -c)\n"


class Served(NamedTuple):
    status: int
    path: str
    scheme: str
    body_length: str  # as the program behind the password counted it


class Apache:
    def __init__(self):
        self._home = home = Path(tempfile.mkdtemp())  # its workers are not root, and cannot read pytest's
        home.chmod(0o755)
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
            port, secure_port = one.getsockname()[1], two.getsockname()[1]
        self.url, self.secure_url = f"http://127.0.0.1:{port}", f"https://127.0.0.1:{secure_port}"
        self._write_files()
        modules = (
            f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so" for name in _MODULES.split()
        )
        folders = (
            f"<Location /{name}>\n{auth}\nRequire valid-user\n</Location>" for name, auth in _FOLDERS.items()
        )
        lines = [
            *modules,
            *("ServerName localhost", "PidFile pid", "ErrorLog errors", "User nobody", "Group nogroup"),
            *("DocumentRoot HOME/www", "TypesConfig /dev/null", "AddType text/html .html"),
            *("AddHandler cgi-script .cgi", "Options +ExecCGI", "MaxKeepAliveRequests 4"),
            'CustomLog access "%>s|%U|%{Authorization}i|%{X-Length}o"',
            *(f"Listen 127.0.0.1:{port}", f"Listen 127.0.0.1:{secure_port}"),
            f"<VirtualHost *:{secure_port}>\nSSLEngine on\nSSLCertificateFile key.pem\n</VirtualHost>",
            *folders,
        ]
        (home / "conf").write_text("\n".join(lines).replace("HOME", str(home)) + "\n")
        self._process = subprocess.Popen(
            ["/usr/sbin/apache2", "-d", home, "-f", "conf", "-DFOREGROUND"],
            env=os.environ | {"NTLM_USER_FILE": str(home / "ntlm.users")},
            start_new_session=True,  # it signals its whole group when it stops
        )
        until(lambda: _listens(port))

    def take_log(self):
        lines = (self._home / "access").read_text().splitlines()
        (self._home / "access").write_text("")
        rows = (line.split("|") for line in lines)
        return [Served(int(status), path, auth.split()[0], size) for status, path, auth, size in rows]

    def close(self):
        self._process.send_signal(signal.SIGTERM)
        self._process.wait()
        shutil.rmtree(self._home)

    def _write_files(self):
        home = self._home
        for name in _FOLDERS:
            (folder := home / "www" / name).mkdir(parents=True)
            (folder / "index.html").write_text(_PAGE)
            (folder / "status.html").write_text("<h1>All well</h1>")
            (folder / "echo.cgi").write_text(_ECHO)
            (folder / "echo.cgi").chmod(0o755)
        sha = base64.b64encode(hashlib.sha1(PASSWORD.encode()).digest()).decode()
        md5 = hashlib.md5(f"{USER}:plant:{PASSWORD}".encode()).hexdigest()
        (home / "basic.users").write_text(f"{USER}:{{SHA}}{sha}\n")
        (home / "digest.users").write_text(f"{USER}:plant:{md5}\n")
        (home / "ntlm.users").write_text(f"{DOMAIN}:{USER}:{PASSWORD}\n")
        command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out key.pem"
        subprocess.run(command.split(), cwd=home, check=True, capture_output=True)


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
