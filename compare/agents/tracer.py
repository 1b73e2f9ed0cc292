"""Note which lines of the loop and its upgrades run, so that the talk can light just those."""

import sys
import threading
import time
from collections.abc import Callable
from functools import wraps
from types import FrameType
from typing import Any

from compare.store.record import Stretch

# A call of one of these methods starts a stretch of this kind.
STARTS = {
    "start": "prompt",
    "ask_model": "ask",
    "send": "ask",
    "run_tools": "tool",
    "run_tool": "tool",
    "stop": "end",
}


class Tracer(threading.local):
    """Each thread has its own stretch under way."""

    def __init__(self, paths: dict[str, str], tell: Callable[[Stretch], None]) -> None:
        """`paths` has the name to note for each file to follow."""
        self.paths = paths
        self.tell = tell
        self.stretch = Stretch("prompt", time.monotonic())

    def start(self) -> None:
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)

    def stop(self) -> None:
        sys.settrace(None)
        self.begin("prompt")

    def unseen(self, function: Callable[..., Any], after: str | None = None) -> Any:
        """Tracing would slow a library down, so it is off inside. `after` starts a stretch."""

        @wraps(function)
        def call(*args: Any, **keywords: Any) -> Any:
            tracing = sys.gettrace()
            sys.settrace(None)
            self.flush()  # The agent may be stopped before this returns.
            try:
                return function(*args, **keywords)
            finally:
                if after:
                    self.begin(after)
                sys.settrace(tracing)

        return call

    def on_call(self, frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename not in self.paths:
            return None
        kind = STARTS.get(frame.f_code.co_name)
        if kind and (kind != self.stretch.kind or kind == "tool"):
            self.hand_over_calling_line(frame)
            self.begin(kind, getattr(frame.f_locals.get("call"), "id", ""))
            caller = frame.f_back
            while caller:  # The lines that are waiting for this call are running too.
                self.note(caller)
                caller = caller.f_back
        return self.on_line

    def on_line(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            self.note(frame)
        elif event == "return" and frame.f_code.co_name == "run_tools":
            self.begin("results")
        return self.on_line

    def note(self, frame: FrameType) -> None:
        if path := self.paths.get(frame.f_code.co_filename):
            lines = self.stretch.lines.setdefault(path, [])
            if frame.f_lineno not in lines:
                lines.append(frame.f_lineno)

    def hand_over_calling_line(self, frame: FrameType) -> None:
        """It belongs to the stretch that it starts, and not to the one that it ends."""
        if caller := frame.f_back:
            lines = self.stretch.lines.get(self.paths.get(caller.f_code.co_filename, ""), [])
            if caller.f_lineno in lines:
                lines.remove(caller.f_lineno)

    def flush(self) -> None:
        """What follows is told as a further part of the same stretch."""
        if self.stretch.lines:
            self.tell(self.stretch)
        self.stretch = Stretch(self.stretch.kind, time.monotonic(), self.stretch.call)

    def begin(self, kind: str, call: str = "") -> None:
        self.flush()
        self.stretch = Stretch(kind, time.monotonic(), call)
