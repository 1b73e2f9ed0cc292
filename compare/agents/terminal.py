"""A command agent on a terminal: one process, into which each prompt is typed."""

import os
import pty
import re
import select
import subprocess
import termios
import time
from contextlib import suppress

import psutil

from compare.agents.adapter import Job
from compare.agents.meter import METER
from handrolled.sandbox import processes

TICK = 0.02
SETTLED = 0.1  # Seconds of silence after its own prompt, such as "You: ", that mean "type now".
SETTLED_WITHOUT_PROMPT = 1.0
EXIT_SECONDS = 1
CONTROL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07]*\x07|\r")


class Terminal:
    def __init__(self, job: Job, command: list[str], env: dict[str, str]) -> None:
        self.job = job
        self.keyboard, screen = pty.openpty()
        settings = termios.tcgetattr(screen)
        settings[3] &= ~(termios.ECHO | termios.ICANON)  # Line editing would cut a long prompt.
        termios.tcsetattr(screen, termios.TCSANOW, settings)
        self.process = subprocess.Popen(
            command,
            cwd=job.workspace,
            env=env,
            stdin=screen,
            stdout=screen,
            stderr=screen,
            start_new_session=True,
        )
        os.close(screen)
        self.output = bytearray()
        self.last_output = time.monotonic()
        self.own_prompt = self.wait_for_start()

    @property
    def text(self) -> str:
        return CONTROL.sub("", self.output.decode(errors="replace"))

    @property
    def silence(self) -> float:
        return time.monotonic() - self.last_output

    def wait_for_start(self) -> str:
        """Returns what it prints to ask for input, if it prints anything."""
        used, busy_at = 0.0, time.monotonic()
        while self.read():
            last_line = self.text.rpartition("\n")[2]
            if (now_used := self.cpu_seconds()) != used:
                used, busy_at = now_used, time.monotonic()
            idle = min(self.silence, time.monotonic() - busy_at)
            if idle > (SETTLED if last_line.strip() else SETTLED_WITHOUT_PROMPT):
                METER.reading.excluded_seconds += idle
                return last_line.strip()
        return ""

    def ask(self, prompt: str) -> processes.Ended:
        """Type a prompt, as one line, and read until the agent wants the next or exits."""
        line = " ".join(prompt.split())
        if self.process.poll() is None:
            self.output.clear()
            with suppress(OSError):
                os.write(self.keyboard, f"{line}\n".encode())
        stopped = None
        while self.read() and not self.wants_input():
            if len(self.output) > processes.MAX_OUTPUT:
                stopped = f"printed more than {processes.MAX_OUTPUT:,} bytes"
            if stopped := stopped or processes.too_large(self.process.pid):
                break
        shown = self.text.strip().removeprefix(line).removesuffix(self.own_prompt)
        return processes.Ended(self.process.poll() or 0, shown, "", stopped)

    def wants_input(self) -> bool:
        if self.silence < SETTLED:
            return False
        state = self.job.ask_gateway("/state")
        if self.own_prompt and self.text.rstrip().endswith(self.own_prompt):
            return state != "busy"
        return state == "answered" and bool(self.output) and self.silence > SETTLED_WITHOUT_PROMPT

    def read(self) -> bool:
        """Wait a moment for output. Returns False once the agent has exited, and all is read."""
        has_exited = self.process.poll() is not None
        if select.select([self.keyboard], [], [], TICK)[0]:
            with suppress(OSError):  # Linux raises once the other end is closed.
                if data := os.read(self.keyboard, 65536):
                    self.output += data
                    self.last_output = time.monotonic()
                    os.write(processes.STDOUT, data)
                    return True
            time.sleep(TICK)
        return not has_exited

    def cpu_seconds(self) -> float:
        total = 0.0
        for process in processes.descendants(os.getpid()):
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:2])
        return total

    def close(self) -> None:
        """Hang up. What the agent started is left alone if it exits, so that we see it."""
        os.close(self.keyboard)
        try:
            self.process.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            processes.end_descendants(os.getpid())
