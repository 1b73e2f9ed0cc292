"""The settings of a run."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from compare.errors import InputError
from compare.store.result import Trial

Progress = Callable[[Trial | None, int, int], None]


@dataclass(frozen=True)
class Options:
    jobs: int | None
    model: str
    live: bool
    repeat: int
    max_cost: float
    token_cap: int | None

    def __post_init__(self) -> None:
        for name in ("jobs", "repeat", "max_cost", "token_cap"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"--{name.replace('_', '-')} must be above 0, not {value}.")
        if not self.model.strip():
            raise InputError("--model must name a model.")
