"""Where a trial stands in its scenario's script, and which fault strikes next."""

from collections import deque
from collections.abc import Iterable
from itertools import pairwise
from typing import Generic, TypeVar

from compare.scenario.format import Fault, Step
from compare.store.exchange import Exchange

LONGEST_OUTAGE = 20  # Attempts. That many show that an agent does not wait.
Item = TypeVar("Item", Step, Fault)


class Queue(Generic[Item]):
    """Steps or faults in order, each of them `times` times."""

    def __init__(self, items: list[Item]) -> None:
        self.items: deque[Item] = deque(items)
        self.used = 0

    @property
    def next(self) -> Item | None:
        return self.items[0] if self.items else None

    @property
    def endless_repeats(self) -> int:
        """How often an item that never ends has been used."""
        return self.used if self.next and self.next.times == "forever" else 0

    def advance(self) -> None:
        self.used += 1
        is_outage = isinstance(self.next, Fault) and self.next.seconds
        if self.next and self.used == self.next.times and not is_outage:
            self.drop_next()

    def drop_next(self) -> None:
        self.items.popleft()
        self.used = 0


class Script:
    def __init__(self, steps: list[Step]) -> None:
        self.all_steps = steps
        self.begin_prompt(1)

    @property
    def next_step_calls(self) -> bool:
        return self.steps.next is not None and bool(self.steps.next.all_calls())

    def of_kind(self, kind: str) -> "Script | None":
        """The script that answers a request of that kind, if any does."""
        return {"turn": self, "child": self.child}.get(kind)

    def begin_prompt(self, number: int) -> None:
        self.prompt = number
        self.gave_up = False  # The model is lost, so this reply is its last for the prompt.
        current, steps = 1, []
        for step in self.all_steps:
            current = step.prompt or current
            if current == number:
                steps.append(step)
        self.steps = Queue(steps)
        self.keeps_step = False  # This reply is none of the script's, and so uses up no step.
        self.child: Script | None = None  # For the subagent that was started last.
        self.may_wait = False  # Once, for that subagent, if it works in the background.
        self._arm_faults()

    def advance(self) -> None:
        """The step's reply was delivered whole."""
        if self.keeps_step:
            self.keeps_step = self.may_wait = False
            return
        played = self.steps.next
        if played and played.child:
            self.child, self.may_wait = Script(played.child), True
        self.steps.advance()
        if self.gave_up:
            self.steps.items.clear()
        self._arm_faults()

    def end_outage_if_over(self, attempts: Iterable[Exchange]) -> None:
        """Only the last five waits count, so that a busy machine's delays cannot add up."""
        fault, struck = self.faults.next, self.faults.used
        if fault and fault.seconds and fault.times != "forever" and struck >= fault.times:
            pairs = pairwise(list(attempts)[-min(struck, 5) - 1 :])
            waited = sum(again.wait_since(failed) for failed, again in pairs)
            if waited >= fault.seconds or struck >= LONGEST_OUTAGE:
                self.faults.drop_next()

    def leave_out(self) -> None:
        """The next step cannot happen. Its faults strike the one after it."""
        self.steps.drop_next()
        self.faults.items.extend(self.steps.next.faults if self.steps.next else [])

    def play_instead(self, steps: list[Step]) -> None:
        """Put these in the place of one use of the next step."""
        replaced = self.steps.items.popleft()
        left = (
            replaced.times if replaced.times == "forever" else replaced.times - self.steps.used - 1
        )
        if left:
            self.steps.items.appendleft(replaced.model_copy(update={"times": left}))
        self.steps.items.extendleft(reversed(steps))
        self.steps.used = 0

    def _arm_faults(self) -> None:
        step = self.steps.next
        self.faults = Queue(step.faults if step else [])
