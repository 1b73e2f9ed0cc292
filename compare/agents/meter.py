"""Inside an agent's process: how much CPU it used, and how much of that was not the agent's."""

import os
import resource
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import psutil

from compare.store.result import Imports

MB = 1_000_000


@dataclass
class Reading:
    own_cpu: float = 0  # This process's, since its libraries were loaded.
    children_cpu: float = 0
    excluded_cpu: float = 0  # Spent on tools, or on confining a command.
    excluded_seconds: float = 0  # Of its start-up, spent by the workbench.
    grown_mb: float = 0
    # On the monotonic clock.
    tool_runs: list[tuple[str, float, float]] = field(default_factory=list)
    interrupts: list[tuple[int, float]] = field(default_factory=list)  # With the prompt's number.


class Meter:
    def __init__(self) -> None:
        self.imports: Imports | None = None
        self.reading = Reading()
        self.cpu_at_start = self.memory_at_start = 0.0
        self.lock = threading.Lock()
        self.tools_running = 0
        self.on_tool_start: Callable[[], None] | None = None

    def load(self, libraries: Callable[[], None]) -> None:
        cpu, memory = time.process_time(), psutil.Process().memory_info().rss
        libraries()
        grown = (psutil.Process().memory_info().rss - memory) / MB
        self.imports = Imports(round(time.process_time() - cpu, 2), round(grown))

    def start(self) -> None:
        self.cpu_at_start = time.process_time()
        self.memory_at_start = private_mb(os.getpid())

    def read(self) -> Reading:
        self.reading.own_cpu = time.process_time() - self.cpu_at_start
        self.reading.children_cpu = children_cpu()
        self.reading.grown_mb = private_mb(os.getpid()) - self.memory_at_start
        return self.reading

    def load_more(self, libraries: Callable[[], object]) -> None:
        """Imports that only this trial needs. Like all imports, they are not the task's."""
        cpu, clock, memory = time.process_time(), time.monotonic(), private_mb(os.getpid())
        libraries()
        self.reading.excluded_cpu += time.process_time() - cpu
        self.reading.excluded_seconds += time.monotonic() - clock
        self.memory_at_start += private_mb(os.getpid()) - memory

    def note_interrupt(self, prompt: int) -> None:
        self.reading.interrupts.append((prompt, time.monotonic()))

    @contextmanager
    def running_a_tool(self, name: str) -> Iterator[None]:
        """Tools may overlap, so their children are counted from the first start to the last end."""
        began, start = time.thread_time(), time.monotonic()
        if self.on_tool_start:
            self.on_tool_start()
        with self.lock:
            self.tools_running += 1
            if self.tools_running == 1:
                self.children_before = children_cpu()
        try:
            yield
        finally:
            with self.lock:
                self.tools_running -= 1
                self.reading.tool_runs.append((name, start, time.monotonic()))
                self.reading.excluded_cpu += time.thread_time() - began
                if not self.tools_running:
                    self.reading.excluded_cpu += children_cpu() - self.children_before


METER = Meter()  # Each trial has a process, and so a meter, to itself.


def children_cpu() -> float:
    """Of the children that have ended and been collected, and of theirs."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def private_mb(pid: int) -> float:
    """Resident memory that no file backs."""
    memory = psutil.Process(pid).memory_info()
    return float(memory.rss - getattr(memory, "shared", 0)) / MB
