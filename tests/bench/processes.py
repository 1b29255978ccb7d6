"""Runs servers, and measures a command together with every process that it starts."""

import contextlib
import signal
import socket
import subprocess
import time
from dataclasses import dataclass, field
from typing import NamedTuple

import psutil

TICK = 0.2
# Reading PSS walks page tables, which costs too much to do on every tick.
MEMORY_TICK = 1.0


class Sample(NamedTuple):
    seconds: float  # from the start
    cpu: float
    megabytes: float  # of PSS


@dataclass
class Usage:
    started: float
    wall: float = 0
    cpu: float = 0
    status: int | None = None  # None when we had to stop it
    samples: list[Sample] = field(default_factory=list)

    @property
    def peak_memory(self):
        return max((each.megabytes for each in self.samples), default=0)


class Tree:
    """A process and its descendants, remembered even after their parent has gone."""

    def __init__(self, command, log, **options):
        with open(log, "ab") as output:
            self.root = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **options,
            )
        self.cpu = {psutil.Process(self.root.pid): 0.0}

    def sample(self):
        with contextlib.suppress(psutil.Error):
            for child in next(iter(self.cpu)).children(recursive=True):
                self.cpu.setdefault(child, 0.0)
        for process in self.alive():
            with contextlib.suppress(psutil.Error):
                self.cpu[process] = sum(process.cpu_times()[:2])

    def alive(self):
        return [process for process in self.cpu if process.is_running()]

    def pss(self):
        total = 0
        for process in self.alive():
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total / 1e6

    def ended_within(self, seconds):
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.root.wait(seconds)
        return self.root.returncode is not None

    def stop(self, patience):
        self.sample()
        self.root.send_signal(signal.SIGTERM)
        self.ended_within(patience)
        for process in self.alive():
            with contextlib.suppress(psutil.Error):
                process.kill()
        self.root.wait()


def measure(command, log, limit, **options):
    """Runs a command to its end, or for `limit` seconds."""
    usage = Usage(started=time.time())
    tree = Tree(command, log, **options)
    try:
        while not tree.ended_within(TICK) and (elapsed := time.time() - usage.started) < limit:
            tree.sample()
            if not usage.samples or elapsed - usage.samples[-1].seconds >= MEMORY_TICK:
                usage.samples.append(Sample(elapsed, sum(tree.cpu.values()), tree.pss()))
        usage.wall, usage.status = time.time() - usage.started, tree.root.returncode
    finally:
        tree.stop(patience=5)
    usage.cpu = sum(tree.cpu.values())
    return usage


@contextlib.contextmanager
def serving(command, port, log, **options):
    """Runs a server, from the moment when its loopback port answers."""
    tree = Tree(command, log, **options)
    try:
        deadline = time.monotonic() + 90
        while not _listening(port):
            if tree.ended_within(0.05) or time.monotonic() > deadline:
                raise SystemExit(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
        yield
    finally:
        tree.stop(patience=15)


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
