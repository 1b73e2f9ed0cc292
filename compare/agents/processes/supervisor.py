"""Run one trial's agent in a process of its own, and clean up after it."""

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
from dataclasses import asdict, dataclass, field
from typing import IO

import psutil

from compare.agents.adapter import Job
from compare.agents.meter import Reading, children_cpu
from compare.agents.processes import agent_process
from compare.agents.processes.sampler import Sampler
from compare.store import blanking
from compare.store.record import Answer, Crash, Exit, Stretch, ToolRun
from compare.store.result import Imports
from handrolled.sandbox import processes

DYING_SECONDS = 0.5


@dataclass
class Report:
    """What the supervisor tells the runner."""

    began: float  # On the monotonic clock.
    seconds: float
    exit: Exit
    answers: list[Answer] = field(default_factory=list)
    crash: Crash | None = None
    leftovers: list[str] = field(default_factory=list)
    stdout: str = ""
    stderr: str = ""
    cpu_seconds: float | None = None
    peak_memory_mb: float | None = None
    our_seconds: float = 0  # The workbench's share of its start-up.
    imports: Imports | None = None
    stretches: list[Stretch] = field(default_factory=list)
    tool_runs: list[ToolRun] = field(default_factory=list)
    tools_started: list[str] = field(default_factory=list)
    interrupts: dict[str, float] = field(default_factory=dict)


def supervise(runner: socket.socket, family: str, fresh: bool) -> None:
    """Read a job from the runner, and write a report back. If the runner hangs up, stop."""
    order = runner.makefile("rb").readline()
    if not order.endswith(b"\n"):
        return
    job = Job(**json.loads(order))
    processes.adopt_orphans()
    read_end, write_end = os.pipe()
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        fcntl.fcntl(stdout, fcntl.F_SETFL, os.O_APPEND)  # It is emptied after each prompt.
        pid = os.fork()
        if pid == 0:
            runner.close()
            os.setsid()
            os.dup2(stdout.fileno(), processes.STDOUT)
            os.dup2(stderr.fileno(), processes.STDERR)
            start = agent_process.exec_fresh if fresh else agent_process.run_agent
            start(family, job, write_end)
        os.close(write_end)
        try:
            report = watch(pid, read_end, runner, Sampler(pid, job.is_foreign))
        finally:
            clean_up(pid)
        report.stdout = tail(stdout, processes.MAX_OUTPUT)
        report.stderr = tail(stderr, processes.MAX_OUTPUT)
    with suppress(OSError):
        runner.sendall(json.dumps(asdict(report)).encode())


def watch(pid: int, pipe: int, runner: socket.socket, sampler: Sampler) -> Report:
    # The agent's time starts with its first event, when its libraries are loaded.
    select.select([pipe, runner.fileno()], [], [])
    began = time.monotonic()
    events, ending = listen(pipe, runner, sampler)
    report = Report(began, time.monotonic() - began, ending)
    reading, memory_at_start = None, sampler.own_peak_mb
    for line in events.split(b"\n")[:-1]:
        match json.loads(line):
            case {"ready": at, "memory": memory_at_start, "imports": imports}:
                report.began, report.imports = at, Imports(**imports)
                report.seconds += began - at
            case {"answer": fields}:
                report.answers.append(Answer(**fields))
            case {"tool": name}:
                report.tools_started.append(name)
            case {"crash": fields}:
                report.crash = Crash(*fields)
            case {"stretch": fields}:
                fields["start"] = round(fields["start"] - report.began, 5)
                report.stretches.append(Stretch(**fields))
            case {"reading": fields}:
                reading = Reading(**fields)
                add_timings(report, reading)
    if ending == "returned":
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        report.leftovers = leftovers()
        if code:
            report.exit = "crashed"
            report.crash = report.crash or Crash("died", f"The agent's process died ({code}).")
    add_resources(report, reading, sampler, memory_at_start)
    return report


def add_timings(report: Report, reading: Reading) -> None:
    for name, start, end in reading.tool_runs:
        times = round(start - report.began, 4), round(end - report.began, 4)
        report.tool_runs.append(ToolRun(name, *times))
    for prompt, at in reading.interrupts:
        report.interrupts[str(prompt)] = round(at - report.began, 4)


def add_resources(
    report: Report, reading: Reading | None, sampler: Sampler, memory_at_start: float
) -> None:
    """An agent that we stopped leaves no reading, and then the last samples are all there is."""
    cpu, grown = sum(sampler.cpu.values()), sampler.own_peak_mb - memory_at_start
    if reading and sampler.is_foreign:  # All that has ended below us, but our own wrapper.
        cpu = max(cpu, children_cpu() - reading.own_cpu - reading.excluded_cpu)
    elif reading:
        # Under bubblewrap, a confined program's time is seen only in the samples.
        sampled = sum(used for pid, used in sampler.cpu.items() if pid != sampler.pid)
        exact = reading.own_cpu + reading.children_cpu - reading.excluded_cpu
        cpu = max(exact, sampled)
        grown = max(grown, reading.grown_mb)
    report.our_seconds = reading.excluded_seconds if reading else 0
    report.cpu_seconds = round(max(cpu, 0), 3)
    if sys.platform == "linux":
        memory = sampler.children_peak_mb + (0 if sampler.is_foreign else max(grown, 0))
        report.peak_memory_mb = round(memory, 1)


def listen(pipe: int, runner: socket.socket, sampler: Sampler) -> tuple[bytes, Exit]:
    """Until the agent exits, or the runner hangs up."""
    events = b""
    while True:
        ready, _, _ = select.select([pipe, runner.fileno()], [], [], sampler.seconds_to_next())
        sampler.sample()
        if not ready:
            continue
        if pipe not in ready:
            return events, "stopped"
        data = os.read(pipe, 1_000_000)
        if not data:
            return events, "returned"
        events += data


def tail(file: IO[bytes], size: int) -> str:
    length = file.seek(0, os.SEEK_END)
    file.seek(max(length - 4 * (size + 1), 0))  # A character takes up to four bytes.
    return blanking.tail(file.read().decode(errors="replace"), size)


def has_children() -> bool:
    """Also collects those that have ended. Far cheaper than reading the process table."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def leftovers() -> list[str]:
    """What the agent left running. A process that is already ending gets a moment to do so."""
    deadline = time.monotonic() + DYING_SECONDS
    while has_children():
        if time.monotonic() > deadline:
            return running_names()
        time.sleep(0.005)
    return []


def running_names() -> list[str]:
    names = []
    for process in processes.descendants(os.getpid()):
        with suppress(psutil.Error):
            names.append(process.name())
    return [name for name in names if name != "bwrap"]


def clean_up(group: int) -> None:
    # Only Linux hands orphans to this process, so elsewhere there may be some that it cannot see.
    if has_children() or sys.platform != "linux":
        processes.end_descendants(os.getpid())
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        has_children()
