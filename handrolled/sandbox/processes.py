"""Run a command within limits, and end everything that it started."""

import ctypes
import os
import selectors
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import psutil

MAX_OUTPUT = 1_000_000
MAX_PROCESSES = 64
MAX_MEMORY = 2 * 1024**3
TICK = 0.05
STDOUT, STDERR = 1, 2
PR_SET_CHILD_SUBREAPER = 36
# No thread can be interrupted, so a command that runs in one watches this.
CANCELLED: ContextVar[Event | None] = ContextVar("cancelled", default=None)


@dataclass
class Ended:
    code: int
    stdout: str
    stderr: str
    stopped: str | None  # The limit that it passed: "timed out after 2 s".


class Output:
    """What a process prints. With `echo`, we print it too, as it comes."""

    def __init__(self, echo: bool) -> None:
        self.echo = echo
        self.streams = {STDOUT: bytearray(), STDERR: bytearray()}
        self.size = 0

    def add(self, stream: int, data: bytes) -> None:
        self.streams[stream] += data
        self.size += len(data)
        if self.echo:
            os.write(stream, data)

    def text(self, stream: int) -> str:
        return self.streams[stream][:MAX_OUTPUT].decode(errors="replace")


def run(
    command: list[str],
    cwd: Path,
    env: dict[str, str],
    seconds: float,
    stdin: str = "",
    sweep: bool = True,
    echo: bool = False,
) -> Ended:
    """With `sweep`, what is left of the command's process group ends too."""
    output = Output(echo)
    with start(command, cwd, env, stdin) as process:
        try:
            stopped = watch(process, output, seconds)
        finally:
            if process.poll() is None:
                end_descendants(process.pid)
                process.kill()
            if sweep:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    stdout, stderr = output.text(STDOUT), output.text(STDERR)
    return Ended(process.returncode, stdout, stderr, stopped)


def start(
    command: list[str], cwd: Path, env: dict[str, str], stdin: str
) -> subprocess.Popen[bytes]:
    # Input comes from a file, since a pipe that nobody reads would block us.
    with tempfile.TemporaryFile() as source:
        source.write(stdin.encode())
        source.seek(0)
        return subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )


def watch(
    process: subprocess.Popen[bytes], output: Output, seconds: float
) -> str | None:
    """Collect output until the process exits. Returns any limit it passed."""
    started = measured = time.monotonic()
    with selectors.DefaultSelector() as pipes:
        assert process.stdout and process.stderr
        pipes.register(process.stdout, selectors.EVENT_READ, STDOUT)
        pipes.register(process.stderr, selectors.EVENT_READ, STDERR)
        while True:
            if not pipes.get_map():  # Both are closed, so it is about to exit.
                with suppress(subprocess.TimeoutExpired):
                    process.wait(TICK)
            exited = process.poll() is not None
            patience = TICK if pipes.get_map() and not exited else 0
            got_some = read_ready(pipes, output, patience)
            if output.size > MAX_OUTPUT:
                return f"printed more than {MAX_OUTPUT:,} bytes"
            if exited and not got_some:
                return None
            if (cancelled := CANCELLED.get()) and cancelled.is_set():
                return "was interrupted"
            now = time.monotonic()
            if now - started > seconds:
                return f"timed out after {seconds:g} s"
            if now - measured > 2 * TICK and not exited:
                measured = now
                if excess := too_large(process.pid):
                    return excess


def read_ready(
    pipes: selectors.BaseSelector, output: Output, patience: float
) -> bool:
    ready = pipes.select(patience)
    for pipe, _ in ready:
        if data := os.read(pipe.fd, 65536):
            output.add(pipe.data, data)
        else:
            pipes.unregister(pipe.fileobj)
    return bool(ready)


def too_large(pid: int) -> str | None:
    family = descendants(pid)
    if len(family) > MAX_PROCESSES:
        return f"started more than {MAX_PROCESSES} processes"
    memory = 0
    for member in (psutil.Process(pid), *family):
        with suppress(psutil.Error):
            memory += member.memory_info().rss
    if memory > MAX_MEMORY:
        return f"used more than {MAX_MEMORY // 1024**3} GiB of memory"
    return None


def descendants(pid: int) -> list[psutil.Process]:
    """The processes below `pid` that are still running."""
    alive = []
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if child.status() != psutil.STATUS_ZOMBIE:
                    alive.append(child)
    return alive


def end_descendants(pid: int) -> None:
    while alive := descendants(pid):
        for child in alive:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        time.sleep(0.002)


def adopt_orphans() -> None:
    """Keep this process the ancestor of all that it starts, even of daemons."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
