"""Carries settings to a worker. No path crosses Redis: files go as content, and code does not go at all."""

from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from addon.protocol.policy import Policy
from explorer.errors import UserError
from explorer.fleet.messages import JobConfig
from explorer.http.user_agent import user_agent_for
from explorer.inputs import read_text
from explorer.settings import Settings, path_settings

_CARRIED = ("ca_file", "client_cert")
# Their content travels in the session and in each task.
_ALREADY_READ = ("cookie", "storage_state", "inject")


def _without_paths(settings: Settings) -> Settings:
    names = ("queue", "attach", *path_settings(), *_ALREADY_READ)
    return replace(settings, **{name: getattr(Settings(), name) for name in names})


def _digest(script: str) -> str:
    return sha256(read_text(script).strip().encode()).hexdigest()


def job_config(kind: Literal["crawl", "service"], settings: Settings, policy: Policy) -> JobConfig:
    return JobConfig(
        kind,
        version("gillnet"),
        # One name for the whole fleet, since sites tie a session to it.
        replace(
            _without_paths(settings), user_agent=(user_agent_for(settings),), injects=bool(settings.inject)
        ),
        policy,
        files={name: read_text(path) for name in _CARRIED if (path := getattr(settings, name))},
        login_script=_digest(settings.login_script) if settings.login_script else "",
    )


def job_settings(config: JobConfig, own: Settings, trusted_scripts: Sequence[str], folder: Path) -> Settings:
    """The job's settings on this machine. Its files are written to `folder`."""
    paths = {name: str(folder / name) for name in _CARRIED if name in config.files}
    for name, path in paths.items():
        Path(path).write_text(config.files[name])
    if config.login_script:
        scripts = {_digest(path): path for path in trusted_scripts}
        if config.login_script not in scripts:
            raise UserError("The crawl has a login script. Give the worker a copy, with --trust-script FILE.")
        paths["login_script"] = scripts[config.login_script]
    return replace(_without_paths(config.settings), tabs=own.tabs, browser=own.browser, **paths)
