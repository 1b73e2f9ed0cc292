"""Where a trial stands in its scenario's script, and which fault strikes next."""

from collections import deque
from typing import Generic, TypeVar

from compare.scenario.format import Fault, Step

Item = TypeVar("Item", Step, Fault)


class Queue(Generic[Item]):
    """Steps or faults in order, each of them `times` times."""

    def __init__(self, items: list[Item]) -> None:
        self.items: deque[Item] = deque(items)
        self.used = 0

    @property
    def next(self) -> Item | None:
        return self.items[0] if self.items else None

    def advance(self) -> None:
        self.used += 1
        if self.items and self.used == self.items[0].times:
            self.items.popleft()
            self.used = 0


class Script:
    def __init__(self, steps: list[Step]) -> None:
        self.all_steps = steps
        self.begin_prompt(1)

    def begin_prompt(self, number: int) -> None:
        self.prompt = number
        self.gave_up = False  # The model lacked a fact, so this reply is its last for the prompt.
        current, steps = 1, []
        for step in self.all_steps:
            current = step.prompt or current
            if current == number:
                steps.append(step)
        self.steps = Queue(steps)
        self._arm_faults()

    def advance(self) -> None:
        """The step's reply was delivered whole."""
        self.steps.advance()
        if self.gave_up:
            self.steps.items.clear()
        self._arm_faults()

    def _arm_faults(self) -> None:
        step = self.steps.next
        self.faults = Queue(step.faults if step else [])
