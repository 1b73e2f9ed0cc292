"""What a live run has spent. Lines are only ever added, so a kill loses no spending."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from compare.store.damage import DAMAGE

ROUNDING = 1e-9  # Dollars.


@dataclass(frozen=True)
class Amount:
    dollars: float = 0
    tokens: int = 0

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.dollars + other.dollars, self.tokens + other.tokens)

    def __sub__(self, other: "Amount") -> "Amount":
        return Amount(self.dollars - other.dollars, self.tokens - other.tokens)


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "spending.jsonl"

    def add(self, amount: Amount) -> None:
        with self.path.open("a") as file:
            file.write("\n" + json.dumps({"cost_usd": amount.dollars, "tokens": amount.tokens}))

    def make_up_to(self, least: Amount) -> None:
        """If lines have been lost, add one in their place."""
        lost = least - self.total()
        if lost.dollars > ROUNDING or lost.tokens > 0:
            self.add(Amount(max(lost.dollars, 0), max(lost.tokens, 0)))

    def total(self) -> Amount:
        """With what was spent on trials that were killed, or run again."""
        total = Amount()
        lines = self.path.read_bytes().splitlines() if self.path.exists() else []
        for line in lines:
            with suppress(*DAMAGE):  # A line that a kill cut short.
                entry = json.loads(line)
                total += Amount(entry["cost_usd"], entry["tokens"])
        return total
