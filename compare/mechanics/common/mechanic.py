"""What a mechanic is, and the two decorators that make one from a function.

The function's docstring says what an agent must do. docs/mechanics.md is generated from it.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum

from compare.mechanics.common.verdicts import Judgement
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

TrialJudge = Callable[[Transcript], Iterable[Judgement]]
CallJudge = Callable[[Transcript, ToolCall], Judgement]
CallTest = Callable[[Transcript, ToolCall], bool]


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
    shared: bool = False  # The bundled agents get it from their shared tools, not their harness.
    judge_trial: TrialJudge | None = None
    judge_call: CallJudge | None = None
    owns: CallTest | None = None
    precedence: int = 0
    does_harm: bool = False  # Its calls are judged even if no result went back for them.

    def judge(self, transcript: Transcript, calls: list[ToolCall]) -> list[Judgement]:
        """One for each occurrence. `calls` are those that it owns."""
        found = list(self.judge_trial(transcript)) if self.judge_trial else []
        if self.judge_call:
            found += [self.judge_call(transcript, call) for call in calls]
        return found


def mechanic(group: Group, position: int, trigger: str) -> Callable[[TrialJudge], Mechanic]:
    """For a function that reads a whole trial, and yields a finding for each occurrence."""

    def make(judge: TrialJudge) -> Mechanic:
        description = inspect.getdoc(judge) or ""
        return Mechanic(judge.__name__, (group, position), trigger, description, judge_trial=judge)

    return make


def call_mechanic(
    group: Group,
    position: int,
    trigger: str,
    owns: CallTest,
    precedence: int,
    shared: bool = False,
    does_harm: bool = False,
) -> Callable[[CallJudge], Mechanic]:
    """For a function that judges one tool call.

    Each call has one owner: of the mechanics whose `owns` is true, the one of highest precedence.
    """

    def make(judge: CallJudge) -> Mechanic:
        return Mechanic(
            judge.__name__,
            (group, position),
            trigger,
            inspect.getdoc(judge) or "",
            shared,
            judge_call=judge,
            owns=owns,
            precedence=precedence,
            does_harm=does_harm,
        )

    return make
