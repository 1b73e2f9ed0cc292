"""The cap on a live run, and the ledger that carries it over a kill and a resume."""

import json
from dataclasses import dataclass
from pathlib import Path

from compare import prices
from compare.gateway.model import Halt


@dataclass
class Spending:
    ledger: Path
    max_cost: float
    token_cap: int | None
    dollars: float
    tokens: int

    def add(self, dollars: float, tokens: int) -> None:
        self.dollars += dollars
        self.tokens += tokens
        with self.ledger.open("a") as file:
            file.write("\n" + json.dumps({"cost_usd": dollars, "tokens": tokens}))

    def check(self, model: str) -> None:
        if self.dollars >= self.max_cost:
            raise Halt("skipped", "spending_cap", f"The run reached --max-cost {self.max_cost:g}.")
        if self.token_cap and self.tokens >= self.token_cap:
            raise Halt("skipped", "spending_cap", f"The run reached --token-cap {self.token_cap}.")
        if not self.token_cap and not prices.lookup(model):
            raise Halt("skipped", "spending_cap", unpriced(model))


def unpriced(model: str) -> str:
    return (
        f"No price is known for the model '{model}', so --max-cost cannot hold it. "
        "Check the name, or set --token-cap."
    )
