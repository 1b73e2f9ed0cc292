"""Where a trial stands in its scenario's script, and which fault strikes next."""

from collections import deque
from typing import Generic, TypeVar

from compare.scenario.model import Fault, Step

Item = TypeVar("Item", Step, Fault)


class Queue(Generic[Item]):
    """Steps or faults in order, each of them `times` times."""

    def __init__(self, items: list[Item]) -> None:
        self.items: deque[Item] = deque(items)
        self.used = 0

    @property
    def head(self) -> Item | None:
        return self.items[0] if self.items else None

    def advance(self) -> None:
        self.used += 1
        if self.items and self.used == self.items[0].times:
            self.items.popleft()
            self.used = 0


class Position:
    def __init__(self, script: list[Step]) -> None:
        self.script = script
        self.begin(1)

    def begin(self, prompt: int) -> None:
        self.prompt, current, steps = prompt, 1, []
        for step in self.script:
            current = step.prompt or current
            if current == prompt:
                steps.append(step)
        self.steps = Queue(steps)
        self._arm()

    def advance(self, done: bool = False) -> None:
        """The step's reply was written whole. With `done`, the model has given this prompt up."""
        self.steps.advance()
        if done:
            self.steps.items.clear()
        self._arm()

    def _arm(self) -> None:
        self.faults = Queue(self.steps.head.faults if self.steps.head else [])
