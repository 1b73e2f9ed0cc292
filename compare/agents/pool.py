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

from compare import disk

SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH")


class Worker:
    def __init__(self, family: str, scratch: Path) -> None:
        self.control, theirs = socket.socketpair()
        self.log = scratch / f"{family}.log"
        self.used = False
        # A relative entry would find programs in the workspace, which a scenario writes.
        env = {
            name: os.pathsep.join(map(os.path.abspath, os.environ[name].split(os.pathsep)))
            for name in SEARCH_PATHS
            if os.getenv(name)
        }
        env["HANDROLLED_SANDBOX"] = os.getenv("HANDROLLED_SANDBOX", "")
        env |= {"HOME": str(scratch), "TMPDIR": str(scratch), "LANG": "C.UTF-8"}
        env["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        with theirs, self.log.open("wb") as log:
            # In a session of its own, so that it outlives a kill and can clean up.
            self.process = subprocess.Popen(
                [sys.executable, "-Pm", "compare.agents.worker", family, str(scratch)],
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                cwd="/",
                env=env,
                start_new_session=True,
            )

    def connect(self) -> socket.socket:
        """A line to a new supervisor. Closing it, even by dying, ends the trial."""
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):  # If the worker has died, the line reads as closed.
            socket.send_fds(self.control, [b"."], [theirs.fileno()])
        self.used = True
        return ours


class Pool(NamedTuple):
    scratch: Path
    workers: dict[str, Worker]


@contextmanager
def warming(families: Iterable[str]) -> Iterator[Pool]:
    pool = Pool(Path(tempfile.mkdtemp(prefix="agent-compare-")).resolve(), {})
    try:
        for family in dict.fromkeys(families):
            pool.workers[family] = Worker(family, pool.scratch)
        yield pool
    finally:
        for worker in pool.workers.values():
            worker.control.close()
            if not worker.used:
                worker.process.kill()
        for worker in pool.workers.values():
            worker.process.wait()
        disk.remove(pool.scratch)
