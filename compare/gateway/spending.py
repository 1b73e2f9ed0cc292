"""The cap on a live run. Each request reserves the most that it can cost before it goes out."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from compare import prices
from compare.gateway.model import Halt

POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Amount:
    dollars: float = 0
    tokens: int = 0

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.dollars + other.dollars, self.tokens + other.tokens)

    def __sub__(self, other: "Amount") -> "Amount":
        return Amount(self.dollars - other.dollars, self.tokens - other.tokens)


class Spending:
    """The ledger gets each reservation and then its correction, so a kill loses no spending."""

    def __init__(self, ledger: Path, max_cost: float, token_cap: int | None, spent: Amount) -> None:
        self.ledger = ledger
        self.max_cost = max_cost
        self.token_cap = token_cap
        self.spent = spent
        self.in_flight: list[Amount] = []

    async def reserve(self, model: str, most: Amount, is_wanted: Callable[[], bool]) -> None:
        """Wait while requests in flight hold the room. Raise Halt if there will be none."""
        if not self.token_cap and not prices.lookup(model):
            raise Halt("skipped", "spending_cap", unpriced(model))
        while cap := self.cap_passed_by(sum(self.in_flight, self.spent + most)):
            if self.cap_passed_by(self.spent + most) or not is_wanted():
                size = f"{most.tokens:,} tokens" if "token" in cap else f"${most.dollars:.2f}"
                why = f"Its next request could cost up to {size}, which might pass {cap}."
                raise Halt("skipped", "spending_cap", f"{why} Raise that, and add --resume.")
            await asyncio.sleep(POLL_SECONDS)
        self.write(most)
        self.in_flight.append(most)

    def settle(self, reserved: Amount, charged: Amount) -> None:
        self.in_flight.remove(reserved)
        self.spent += charged
        self.write(charged - reserved)

    def cap_passed_by(self, total: Amount) -> str | None:
        if total.dollars > self.max_cost:
            return f"--max-cost {self.max_cost:g}"
        if self.token_cap and total.tokens > self.token_cap:
            return f"--token-cap {self.token_cap}"
        return None

    def write(self, amount: Amount) -> None:
        with self.ledger.open("a") as file:
            file.write("\n" + json.dumps({"cost_usd": amount.dollars, "tokens": amount.tokens}))


def unpriced(model: str) -> str:
    return (
        f"No price is known for the model '{model}', so --max-cost cannot hold it. "
        "Check the name, or set --token-cap."
    )
