"""MLflow: a React single-page application over a JSON API, behind Basic authentication. Python and SQLite."""

import base64
from pathlib import Path

from tests.bench.targets.base import PASSWORD, USERNAME, run
from tests.bench.targets.folders import FolderTarget
from tests.bench.targets.python import PythonTarget

HERE = Path(__file__).parent


class MLflow(FolderTarget, PythonTarget):
    name = "mlflow"
    requirements = ("mlflow[auth]==2.22.4", "sqlalchemy~=2.0.0", "setuptools<80")
    seed_files = ("mlflow/seed.py",)
    databases = ("tracking.sqlite3", "accounts.sqlite3")
    data_folders = ("artifacts",)

    def settings(self, state):
        return {
            "PYTHONPATH": f"{HERE}:{HERE.parent / 'probes'}",
            "BENCH_LINES": "1" * self.count_lines,
            "BENCH_PASSWORD": PASSWORD,
            "MLFLOW_AUTH_CONFIG_PATH": str(HERE / "auth.ini"),
            "MLFLOW_FLASK_SERVER_SECRET_KEY": "only-for-the-benchmark",
            # What `mlflow server` hands to its workers.
            "_MLFLOW_SERVER_FILE_STORE": "sqlite:///tracking.sqlite3",
            "_MLFLOW_SERVER_ARTIFACT_ROOT": "mlflow-artifacts:/",
            "_MLFLOW_SERVER_ARTIFACT_DESTINATION": str(state / "artifacts"),
            "_MLFLOW_SERVER_SERVE_ARTIFACTS": "true",
        }

    def seed(self, state):
        run(self.venv / "bin/python", HERE / "seed.py", **self.options(state))

    def serve(self, state, origin):
        return self.gunicorn(state, "server:application")

    def log_in(self, client, username=USERNAME):
        client.headers["Authorization"] = (
            "Basic " + base64.b64encode(f"{username}:{PASSWORD}".encode()).decode()
        )

    def routes(self, state, client):
        return set((state / "routes.txt").read_text().splitlines())
