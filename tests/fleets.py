"""Starts a real Redis, and fleet workers and services as the user would."""

import contextlib
import os
import signal
import socket
import subprocess

import psutil
import redis

from tests.crawling import GILLNET
from tests.waiting import until

PASSWORD = "s3cret-of-redis"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Process:
    """A command whose output goes to a file."""

    def __init__(self, log, *command):
        self._log = log
        environment = os.environ | {"TMPDIR": str(log.parent)}  # a killed worker leaves its profile behind
        with log.open("wb") as output:
            self.popen = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=environment,
            )

    @property
    def output(self):
        return self._log.read_text()

    def says(self, text):
        until(lambda: text in self.output or self.popen.poll() is not None)
        assert text in self.output, self.output

    def family(self):
        root = psutil.Process(self.popen.pid)
        return [root, *root.children(recursive=True)]

    def signal_all(self, number):
        """As when the whole machine fails."""
        for process in self.family():
            with contextlib.suppress(psutil.Error):
                process.send_signal(number)

    def finish(self, seconds=150):
        assert self.popen.wait(seconds) == 0, self.output
        return self.output

    def stop(self):
        if self.popen.poll() is None:
            self.signal_all(signal.SIGCONT)
            self.popen.terminate()
            try:
                self.popen.wait(30)
            except subprocess.TimeoutExpired:
                self.signal_all(signal.SIGKILL)
                raise


class Fleet(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.port = free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}"
        self.client = self.enter_context(redis.Redis.from_url(self.url))
        self._servers = self.enter_context(contextlib.ExitStack())  # they outlast the workers
        self._started = 0

    def start_redis(self, *options):
        self.redis = self._spawn(
            self._servers,
            *("redis-server", "--bind", "127.0.0.1", "--port", self.port, "--requirepass", PASSWORD),
            *("--dir", self.folder, "--appendonly", "yes", *options),
        )
        self.redis.says("Ready to accept connections")

    def gillnet(self, *arguments):
        return self._spawn(self, GILLNET, *arguments)

    def workers(self, count, *flags):
        started = [self.gillnet("worker", "--queue", self.url, "--tabs", 1, *flags) for _ in range(count)]
        for worker in started:
            worker.says("takes tasks")
        return started

    def crawl(self, url, name, *flags):
        return self.gillnet("crawl", url, "-o", self.folder / name, "--queue", self.url, *flags)

    def job_keys(self):
        return self.client.keys("gillnet:jobs*")

    def _spawn(self, owner, *command):
        self._started += 1
        process = Process(self.folder / f"{self._started}.log", *command)
        owner.callback(process.stop)
        return process


@contextlib.contextmanager
def running_fleet(folder, *redis_options):
    with Fleet(folder) as fleet:
        fleet.start_redis(*redis_options)
        yield fleet
