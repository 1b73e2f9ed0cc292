"""The cap on a live run. Each request reserves the most that it can cost before it goes out."""

import asyncio

from compare.api import prices
from compare.gateway.connection import Connection
from compare.gateway.halt import HaltError
from compare.store.ledger import Amount, Ledger

POLL_SECONDS = 0.02


class Spending:
    """The ledger gets each reservation, and later the difference to what was charged."""

    def __init__(self, ledger: Ledger, max_cost: float, token_cap: int | None) -> None:
        self.ledger = ledger
        self.max_cost = max_cost
        self.token_cap = token_cap
        self.spent = ledger.total()
        self.in_flight: list[Amount] = []

    async def reserve(self, models: list[str], most: Amount, connection: Connection) -> None:
        """Wait while requests in flight hold the room. Halt the trial if there will be none."""
        for model in models:
            if not self.token_cap and not prices.lookup(model):
                raise HaltError("skipped", "spending_cap", unpriced(model))
        while why := self.why_not(most, beside=self.in_flight):
            if self.why_not(most, beside=[]) or not connection.is_open:
                raise HaltError("skipped", "spending_cap", f"{why} Raise that, and add --resume.")
            await asyncio.sleep(POLL_SECONDS)
        self.ledger.add(most)
        self.in_flight.append(most)

    def settle(self, reserved: Amount, charged: Amount) -> None:
        self.in_flight.remove(reserved)
        self.spent += charged
        self.ledger.add(charged - reserved)

    def why_not(self, most: Amount, beside: list[Amount]) -> str | None:
        """Why a request does not fit beside those others, if it does not."""
        total = sum(beside, self.spent + most)
        if total.dollars > self.max_cost:
            size, cap = f"${most.dollars:.2f}", f"--max-cost {self.max_cost:g}"
            spent = f"${self.spent.dollars:.2f}"
        elif self.token_cap and total.tokens > self.token_cap:
            size, cap = f"{most.tokens:,} tokens", f"--token-cap {self.token_cap}"
            spent = f"{self.spent.tokens:,}"
        else:
            return None
        return (
            f"Its next request could cost up to {size}. With {spent} spent, that might pass {cap}."
        )


def unpriced(model: str) -> str:
    return (
        f"No price is known for the model '{model}', so --max-cost cannot hold it. "
        "Check the name, or set --token-cap."
    )
