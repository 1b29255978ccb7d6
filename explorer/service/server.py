"""Runs the service: the HTTP server, the workers or the way to them, and the notifications."""

import secrets
import socket
from contextlib import AsyncExitStack

import uvicorn
from yarl import URL

from addon.protocol.cause import Cause
from addon.protocol.page_model import Hint
from explorer.errors import UserError
from explorer.fleet.broker import Broker
from explorer.fleet.dispatch import Completion, Dispatch
from explorer.fleet.job_config import job_config
from explorer.fleet.rate_shares import UNLIMITED
from explorer.service.allowlist import AllowList
from explorer.service.api import make_app
from explorer.service.models import TaskResult
from explorer.service.notify import Notifier
from explorer.service.task_runner import REPORT, TaskRunner
from explorer.service.task_store import TaskStore
from explorer.settings import Settings
from explorer.system.browser_install import find_browser
from explorer.system.concurrency import run_until_first
from explorer.tasks.task import Task

_LAST_ANSWERS_SECONDS = 3


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UserError(f"Cannot listen on {host} port {port}: {error.strerror}.") from None


class Service:
    def __init__(self, settings: Settings, tasks: TaskStore, token: str, most_tasks: int) -> None:
        self._settings = settings
        self._allowed = AllowList(settings.scope)
        self._tasks = tasks
        self._notifier = Notifier(tasks, self._allowed, token)
        self._token = token
        self._most_tasks = most_tasks
        self._policy = settings.policy((), "")

    async def run(self, host: str, port: int, show_token: bool) -> None:
        """Until a signal comes."""
        async with AsyncExitStack() as stack:
            listener = stack.enter_context(_listen(host, port))
            if self._settings.queue:
                working = self._use_fleet(await stack.enter_async_context(Broker(self._settings.queue)))
            else:
                find_browser(self._settings.browser)
                working = self._use_own_browser()
            app = make_app(self._tasks, self._allowed, self._token, self._most_tasks)
            config = uvicorn.Config(
                app, log_level="warning", lifespan="off", timeout_graceful_shutdown=_LAST_ANSWERS_SECONDS
            )
            address = URL.build(scheme="http", host=host, port=listener.getsockname()[1])
            print(f"Listening on {address}" + (f"\nToken: {self._token}" if show_token else ""), flush=True)
            await run_until_first(uvicorn.Server(config).serve([listener]), working, self._notifier.run())

    async def _use_fleet(self, broker: Broker) -> None:
        config = job_config("service", self._settings, self._policy)
        dispatch = Dispatch(
            broker, secrets.token_hex(6), "a task service", config, UNLIMITED, self._tasks.unfinished
        )

        async def ignore(*_: object) -> None:
            """A task's result holds all that it has to report."""

        try:
            await run_until_first(dispatch.run(ignore), dispatch.serve("tab", self._claim, self._complete))
        finally:
            await dispatch.close(ignore)

    async def _use_own_browser(self) -> None:
        runner = TaskRunner(self._settings, self._policy)

        async def serve() -> None:
            while True:
                task = await self._claim()
                await self._complete(task, Completion(await runner.run(task)))

        try:
            await run_until_first(*(serve() for _ in range(self._settings.tab_count)))
        finally:
            await runner.rest()

    async def _claim(self) -> Task:
        submission = await self._tasks.issue()
        target = Hint(submission.target_url, "service")
        return Task(
            "tab",
            target,
            Cause(kind="load"),
            script=submission.inject_js or "",
            name=submission.task_id or "",
        )

    async def _complete(self, task: Task, outcome: Completion) -> None:
        report, id = outcome.result.kept.get(REPORT), task.name
        result = TaskResult.model_validate_json(report) if report else TaskResult(error=outcome.result.error)
        self._tasks.finish(id, result)
        self._notifier.notify(id)
