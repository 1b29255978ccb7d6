"""Runs a fleet worker from the command line."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from explorer.cli.signals import on_stop_signals
from explorer.engine.worker import FETCHERS
from explorer.fleet.assignment import Runner
from explorer.fleet.broker import Broker
from explorer.fleet.coordinator_client import CoordinatorClient
from explorer.fleet.crawl_runner import CrawlRunner
from explorer.fleet.job_config import job_settings
from explorer.fleet.messages import JobConfig
from explorer.fleet.node import Node
from explorer.fleet.notices import tell
from explorer.inputs import read_text
from explorer.service.task_runner import TaskRunner
from explorer.settings import Settings
from explorer.system.browser_install import find_browser


async def work(own: Settings, trusted_scripts: Sequence[str]) -> None:
    def make_runner(config: JobConfig, coordinator: CoordinatorClient, folder: Path) -> Runner:
        settings = job_settings(config, own, trusted_scripts, folder)
        if config.kind == "service":
            return TaskRunner(settings, config.policy)
        return CrawlRunner(settings, config.policy, coordinator)

    find_browser(own.browser)
    for script in trusted_scripts:
        read_text(script)
    stop = asyncio.Event()
    on_stop_signals(stop.set)
    async with Broker(own.queue) as broker:
        node = Node(broker, {"fetch": FETCHERS, "tab": own.tab_count}, make_runner)
        tell(f"The worker {node.name} takes tasks from Redis at {broker.address}.")
        await node.run(stop)
