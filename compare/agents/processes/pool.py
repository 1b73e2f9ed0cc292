"""Warm workers, one for each family of agents. Each imports once, and forks for every trial."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from compare.store import disk

SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH")
LOOPBACK = "127.0.0.1,localhost"


def start_method() -> str:
    """On macOS, a process that has loaded the network libraries cannot safely fork."""
    fresh = sys.platform != "linux" or os.getenv("AGENT_COMPARE_FRESH") == "1"
    return "fresh" if fresh else "fork"


def clean_environment(scratch: Path) -> dict[str, str]:
    """None of the user's keys, proxies or settings."""
    env = {"HOME": str(scratch), "TMPDIR": str(scratch), "LANG": "C.UTF-8"}
    for name in SEARCH_PATHS:
        if value := os.getenv(name):
            env[name] = absolute(value.split(os.pathsep))
    env["PYTHONPATH"] = absolute(sys.path)
    env["HANDROLLED_SANDBOX"] = os.getenv("HANDROLLED_SANDBOX", "")
    # With no such variable, clients on macOS would use the system's proxy for the gateway.
    env["NO_PROXY"] = env["no_proxy"] = LOOPBACK
    return env


def absolute(folders: list[str]) -> str:
    """A relative entry would find programs in the workspace, which a scenario writes."""
    return os.pathsep.join(os.path.abspath(folder) for folder in folders)


class Worker:
    def __init__(self, family: str, scratch: Path) -> None:
        self.control, theirs = socket.socketpair()
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.used = False
        with theirs:
            # In a session of its own, so that it outlives a kill and can clean up.
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-Pm",
                    "compare.agents.processes.worker",
                    family,
                    str(scratch),
                    start_method(),
                ],
                stdin=theirs.fileno(),
                stdout=self.log,
                stderr=self.log,
                cwd="/",
                env=clean_environment(scratch),
                start_new_session=True,
            )

    def connect(self) -> socket.socket:
        """A socket to a new supervisor. Closing it, even by dying, ends the trial."""
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):  # If the worker has died, the socket reads as closed.
            socket.send_fds(self.control, [b"."], [theirs.fileno()])
        self.used = True
        return ours

    def last_words(self) -> str:
        self.log.seek(0)
        return self.log.read().decode(errors="replace").strip()[-1000:]


class Pool(NamedTuple):
    scratch: Path
    workers: dict[str, Worker]


@contextmanager
def warming(families: Iterable[str]) -> Iterator[Pool]:
    name = f"agent-compare-{os.urandom(4).hex()}"
    pool = Pool(Path(tempfile.gettempdir(), name).resolve(), {})
    try:
        for family in dict.fromkeys(families):
            pool.workers[family] = Worker(family, pool.scratch)
        pool.scratch.mkdir(0o700)  # Only now, when a worker would remove it if we were killed.
        yield pool
    finally:
        for worker in pool.workers.values():
            worker.control.close()
            if not worker.used:
                worker.process.kill()
        for worker in pool.workers.values():
            worker.process.wait()
            worker.log.close()
        disk.remove(pool.scratch)
