"""Runs in MLflow's Python, in the state folder: experiments with runs, traces, models and two accounts."""

import os
import time
from pathlib import Path

from mlflow.entities import Dataset, DatasetInput, Metric, Param, RunTag
from mlflow.entities.model_registry import ModelVersionTag, RegisteredModelTag
from mlflow.entities.trace_status import TraceStatus
from mlflow.server.auth import sqlalchemy_store as accounts
from mlflow.store.model_registry.sqlalchemy_store import SqlAlchemyStore as Registry
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore as Tracking
from werkzeug.security import generate_password_hash

DATABASE = "sqlite:///tracking.sqlite3"
MODEL = "artifact_path: model\nflavors:\n  python_function:\n    loader_module: survey\n"

# Every request checks the password, and the default hash would cost more than the request.
accounts.generate_password_hash = lambda password: generate_password_hash(password, "pbkdf2:sha256:1")
users = accounts.SqlAlchemyStore()
users.init_db("sqlite:///accounts.sqlite3")
for name in ("admin", "alice"):
    users.create_user(name, os.environ["BENCH_PASSWORD"], is_admin=name == "admin")

tracking, registry = Tracking(DATABASE, "mlflow-artifacts:/"), Registry(DATABASE)
now = int(time.time() * 1000)


def store(uri, files):
    for name, text in files.items():
        path = Path("artifacts", uri.removeprefix("mlflow-artifacts:").lstrip("/"), name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def add_run(experiment, n):
    run = tracking.create_run(experiment, ("admin", "alice")[n % 2], now - n * 60_000, [], f"week-{n}").info
    tracking.log_batch(
        run.run_id,
        metrics=[Metric("error", 1 / (n + step), now + step, step) for step in range(5)],
        params=[Param("depth", str(n)), Param("basin", ("north", "south")[n % 2])],
        tags=[RunTag("season", "spring"), RunTag("mlflow.note.content", "From the field notes.")],
    )
    readings = Dataset("readings", "0a1b2c3d", "local", '{"uri": "readings.csv"}')
    tracking.log_inputs(run.run_id, [DatasetInput(readings, [])])
    tracking.update_run_info(run.run_id, 3, now, None)  # 3 is FINISHED
    if n <= 2:  # the newest; each file slows the stamp down
        store(run.artifact_uri, {"notes.txt": f"Rivers rose in week {n}.\n", "model/MLmodel": MODEL})
    return run


def add_trace(experiment):
    trace = tracking.start_trace(experiment, now, {}, {"mlflow.traceName": "forecast", "season": "spring"})
    tracking.end_trace(trace.request_id, now + 40, TraceStatus.OK, {}, {})
    store(trace.tags["mlflow.artifactLocation"], {"traces.json": '{"spans": []}'})


for experiment in ("0", tracking.create_experiment("Rivers"), tracking.create_experiment("Hills")):
    runs = [add_run(experiment, n) for n in range(1, 7)]
    tracking.delete_run(runs.pop().run_id)
    add_trace(experiment)
    users.create_experiment_permission(experiment, "alice", "EDIT")

    model = f"forecast-{experiment}"
    registry.create_registered_model(model, [RegisteredModelTag("team", "field")], "Levels, a week ahead.")
    for run in runs[:2]:
        tags = [ModelVersionTag("checked", "yes")]
        registry.create_model_version(model, f"{run.artifact_uri}/model", run.run_id, tags)
    registry.set_registered_model_alias(model, "champion", "1")
    users.create_registered_model_permission(model, "alice", "READ")
