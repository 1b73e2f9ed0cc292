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
from dataclasses import dataclass
from pathlib import Path

import psutil

MAX_OUTPUT = 1_000_000
MAX_PROCESSES = 64
MAX_MEMORY = 2 * 1024**3
TICK = 0.05


@dataclass
class Ended:
    code: int
    stdout: str
    stderr: str
    stopped: str | None  # The limit that it passed, worded to follow "it".


def run(
    command: list[str],
    cwd: Path,
    env: dict[str, str],
    seconds: float,
    stdin: str = "",
    sweep: bool = True,
) -> Ended:
    """With `sweep`, what is left of the command's process group ends too."""
    with tempfile.TemporaryFile() as source:
        source.write(stdin.encode())
        source.seek(0)
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    output = bytearray(), bytearray()
    with process:
        try:
            stopped = watch(process, output, seconds)
        finally:
            if process.poll() is None:
                end_descendants(process.pid)
                process.kill()
            if sweep:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    out, err = (data[:MAX_OUTPUT].decode(errors="replace") for data in output)
    return Ended(process.returncode, out, err, stopped)


def watch(
    process: subprocess.Popen[bytes],
    output: tuple[bytearray, bytearray],
    seconds: float,
) -> str | None:
    """Collect output until the process exits or passes a limit."""
    started = checked = time.monotonic()
    with selectors.DefaultSelector() as pipes:
        assert process.stdout and process.stderr
        pipes.register(process.stdout, selectors.EVENT_READ, output[0])
        pipes.register(process.stderr, selectors.EVENT_READ, output[1])
        while True:
            if not pipes.get_map():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(TICK)
            exited = process.poll() is not None
            ready = pipes.select(TICK if pipes.get_map() and not exited else 0)
            for pipe, _ in ready:
                if data := os.read(pipe.fd, 65536):
                    pipe.data.extend(data)
                else:
                    pipes.unregister(pipe.fileobj)
            if sum(map(len, output)) > MAX_OUTPUT:
                return f"printed more than {MAX_OUTPUT:,} bytes"
            if exited and not ready:
                return None
            now = time.monotonic()
            if now - started > seconds:
                return f"timed out after {seconds:g} s"
            if now - checked > 2 * TICK and not exited:
                checked = now
                if excess := too_large(process.pid):
                    return excess


def too_large(pid: int) -> str | None:
    family = descendants(pid)
    if len(family) > MAX_PROCESSES:
        return f"started more than {MAX_PROCESSES} processes"
    memory = 0
    for member in (psutil.Process(pid), *family):
        with suppress(psutil.Error):
            memory += member.memory_info().rss
    if memory > MAX_MEMORY:
        return f"used more than {MAX_MEMORY >> 30} GiB of memory"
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
    """Keep this process the ancestor of all it starts, even of daemons."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # PR_SET_CHILD_SUBREAPER
