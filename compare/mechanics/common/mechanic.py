"""What a mechanic is, and the decorator that makes one from a function.

The function's docstring says what an agent must do. docs/mechanics.md is generated from it.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from compare.mechanics.common.verdicts import Judgement
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


class Group(IntEnum):
    TOOLS = 1
    BUDGETS = 2
    TRANSPORT = 3
    REPLIES = 4
    CONTEXT = 5
    CONTROL = 6


@dataclass(frozen=True)
class Mechanic:
    name: str
    place: tuple[Group, int]  # In the tables: its group, and its position there.
    trigger: str
    description: str
    function: Callable[..., Any]
    # A tool call has one owner: of the mechanics whose `owns` is true, that of highest precedence.
    owns: Callable[[Transcript, ToolCall], bool] | None = None
    precedence: int = 0
    does_harm: bool = False  # Its calls are judged even if no result went back for them.
    shared: bool = False  # The bundled agents get it from their shared tools, not their harness.

    def judge(self, transcript: Transcript, calls: list[ToolCall]) -> list[Judgement]:
        """One for each occurrence. `calls` are those that it owns."""
        if self.owns:
            return [self.function(transcript, call) for call in calls]
        return list(self.function(transcript))


def mechanic(group: Group, position: int, trigger: str, **more: Any) -> Callable[[Any], Mechanic]:
    """For a function that yields a trial's findings or, with `owns`, judges one tool call."""

    def make(function: Any) -> Mechanic:
        description = inspect.getdoc(function) or ""
        return Mechanic(
            function.__name__, (group, position), trigger, description, function, **more
        )

    return make
