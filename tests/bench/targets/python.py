"""Applications from PyPI, in a Python that is new enough for sys.monitoring."""

import os
import shutil

from filelock import FileLock

from tests.bench.processes import serving
from tests.bench.targets.base import CACHE, HERE, PORT, WORKERS, Target, run

VERSION = "3.12"


def interpreter():
    """From conda-forge where micromamba is installed; otherwise uv finds or downloads one."""
    if not shutil.which("micromamba"):
        return VERSION
    home = CACHE / f"python-{VERSION}"
    with FileLock(f"{home}.lock"):
        if not (home / "bin/python").exists():
            run("micromamba", "create", "-qy", "-p", home, "-c", "conda-forge", f"python={VERSION}")
    return home / "bin/python"


class PythonTarget(Target):
    requirements: tuple[str, ...]
    overrides: tuple[str, ...] = ()  # in place of its own pins, where those have no build for this Python

    @property
    def venv(self):
        return CACHE / f"{self.name}-venv"

    @property
    def site_packages(self):
        return self.venv / f"lib/python{VERSION}/site-packages"

    def install(self):
        wanted, installed = ("gunicorn", *self.requirements), self.venv / "requirements.txt"
        with FileLock(f"{self.venv}.lock"):
            if not installed.exists() or installed.read_text() != "\n".join(wanted):
                run("uv", "venv", "--allow-existing", "--python", interpreter(), self.venv)
                (overrides := self.venv / "overrides.txt").write_text("\n".join(self.overrides))
                run(
                    "uv",
                    "pip",
                    "install",
                    "--compile",
                    "--python",
                    self.venv,
                    "--override",
                    overrides,
                    *wanted,
                )
                installed.write_text("\n".join(wanted))

    def settings(self, state):
        """The application's environment variables."""
        return {}

    def options(self, state):
        """For `run` and `serving`. In such a process, `import bench_probe` works."""
        variables = {"PATH": os.environ["PATH"], "HOME": str(state), "BENCH_STATE": str(state)}
        variables |= self.settings(state)
        paths = filter(None, [str(HERE / "probes"), variables.get("PYTHONPATH")])
        return {"cwd": state, "env": variables | {"PYTHONPATH": os.pathsep.join(paths)}}

    def gunicorn(self, state, application):
        """What `serve` returns for a WSGI application, which is named as "module:variable"."""
        options = (f"--bind=127.0.0.1:{PORT}", f"--workers={WORKERS}", "--preload", "--graceful-timeout=1")
        command = [self.venv / "bin/gunicorn", *options, application]
        return serving(command, PORT, state / "gunicorn.log", **self.options(state))
