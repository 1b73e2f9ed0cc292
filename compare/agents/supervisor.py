"""Run one trial's agent in a process of its own, hold it to its deadline, and clean up after it."""

import fcntl
import json
import os
import select
import signal
import socket
import sys
import tempfile
import time
from contextlib import suppress
from typing import IO

import psutil

from compare.agents import agent_process
from compare.agents.job import Job
from compare.wire import Json
from handrolled.sandbox import processes

STDERR_KEPT = 4000
IMPORT_SECONDS = 120


def supervise(line: socket.socket, family: str, fresh: bool) -> None:
    if not (order := line.makefile("rb").readline()).endswith(b"\n"):
        return
    job = Job(**json.loads(order))
    processes.adopt_orphans()
    heard, told = os.pipe()
    with tempfile.TemporaryFile("ab+") as stdout, tempfile.TemporaryFile() as stderr:
        fcntl.fcntl(stdout, fcntl.F_SETFL, os.O_APPEND)
        if not (pid := os.fork()):
            line.close()
            os.setsid()
            os.dup2(stdout.fileno(), 1)
            os.dup2(stderr.fileno(), 2)
            if fresh:
                os.set_inheritable(told, True)
                os.execv(sys.executable, agent_process.fresh_command(family, job, told))
            agent_process.be_agent(family, job, told)
        os.close(told)
        try:
            # The agent's time starts when its libraries are loaded.
            select.select([heard, line.fileno()], [], [], IMPORT_SECONDS)
            began = time.monotonic()
            said, ending = listen(heard, line, began + job.seconds)
            seconds = time.monotonic() - began
            status = os.waitpid(pid, 0)[1] if ending == "returned" else 0
            left = leftovers() if ending == "returned" else []
        finally:
            clean_up(pid)
        report: Json = {"exit": ending, "began": began, "seconds": seconds, "leftovers": left}
        report["stdout"] = tail(stdout, processes.MAX_OUTPUT)
        report["stderr"] = tail(stderr, STDERR_KEPT)
    events = [json.loads(event) for event in said.split(b"\n")[:-1]]
    report["answers"] = [event for event in events if isinstance(event, dict)]
    if status:
        died = ["died", f"The agent's process died ({os.waitstatus_to_exitcode(status)})."]
        crashes = (event for event in events if isinstance(event, list))
        report |= {"exit": "crashed", "crash": next(crashes, died)}
    with suppress(OSError):
        line.sendall(json.dumps(report).encode())


def tail(file: IO[bytes], size: int) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - size, 0))
    return file.read().decode(errors="replace")


def listen(heard: int, line: socket.socket, deadline: float) -> tuple[bytes, str]:
    """Until the agent exits, its time is up, or the runner hangs up."""
    said = bytearray()
    while True:
        left = max(deadline - time.monotonic(), 0)
        ready, _, _ = select.select([heard, line.fileno()], [], [], left)
        if heard not in ready:
            return bytes(said), "stopped" if ready else "timeout"
        if not (data := os.read(heard, 1 << 20)):
            return bytes(said), "returned"
        said += data


def has_children() -> bool:
    """Also buries the dead. Far cheaper than reading the process table."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def leftovers() -> list[str]:
    """What the agent left running. A process that is already dying gets a moment to do so."""
    patience, names = time.monotonic() + 0.5, list[str]()
    while has_children() and time.monotonic() < patience:
        time.sleep(0.005)
    for process in processes.descendants(os.getpid()) if has_children() else ():
        with suppress(psutil.Error):
            names.append(process.name())
    return [name for name in names if name != "bwrap"]


def clean_up(group: int) -> None:
    if has_children() or sys.platform != "linux":
        processes.end_descendants(os.getpid())
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        has_children()
