"""From outside an agent's processes: their peak memory, and their CPU time so far."""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from compare.agents.meter import MB, private_mb
from handrolled.sandbox import ULIMIT

SHORTEST, LONGEST = 0.01, 0.2  # Seconds between samples. They grow further apart as it runs.
# The command lines of the programs that confine a command agent.
CONFINES = re.compile(rb"^[^\0]*/bwrap\0|handrolled\.sandbox\.landlock|\.\./tunnel")
PEAK = re.compile(r"VmHWM:\s*(\d+) kB")


class Sampler:
    """Reads Linux's /proc. The kernel keeps each process's peak, so few samples are needed."""

    def __init__(self, pid: int, is_foreign: bool) -> None:
        self.pid = pid
        self.is_foreign = is_foreign
        self.began = self.last = time.monotonic()
        self.own_peak_mb = 0.0  # Of the process that we forked.
        self.children_peak_mb = 0.0
        self.cpu: dict[int, float] = {}

    def seconds_to_next(self) -> float:
        return min(max((time.monotonic() - self.began) / 4, SHORTEST), LONGEST)

    def sample(self) -> None:
        if sys.platform != "linux" or time.monotonic() - self.last < SHORTEST:
            return
        self.last = time.monotonic()
        total = 0.0
        with suppress(OSError, psutil.Error):
            self.own_peak_mb = max(self.own_peak_mb, private_mb(self.pid))
        for pid in below(os.getpid()):
            with suppress(OSError, psutil.Error):
                if self.is_the_agents(pid):
                    self.cpu[pid] = sum(psutil.Process(pid).cpu_times()[:2])
                    peak = PEAK.search(Path(f"/proc/{pid}/status").read_text(errors="replace"))
                    total += int(peak[1]) * 1024 / MB if peak and pid != self.pid else 0
        self.children_peak_mb = max(self.children_peak_mb, total)

    def is_the_agents(self, pid: int) -> bool:
        if pid == self.pid:
            return not self.is_foreign
        command = Path(f"/proc/{pid}/cmdline").read_bytes()
        if command == Path(f"/proc/{self.pid}/cmdline").read_bytes():
            return False  # A fork of ours, about to become another program.
        return not CONFINES.search(command)


def is_our_tool(pid: int) -> bool:
    with suppress(OSError):
        return ULIMIT.encode() in Path(f"/proc/{pid}/cmdline").read_bytes()
    return False


def below(pid: int) -> list[int]:
    """Without our tools. Far cheaper than psutil's way, which reads the whole process table."""
    found = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children") as children:
                found += [int(child) for child in children.read().split()]
    found = [child for child in found if not is_our_tool(child)]
    return found + [descendant for child in found for descendant in below(child)]
