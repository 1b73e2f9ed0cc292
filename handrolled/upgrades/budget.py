"""cost_limit: make no further call once the money is spent."""

from typing import Any

from anthropic.types import Message
from genai_prices import extract_usage

from handrolled.loop import Result
from handrolled.wired import Wired


class BudgetError(Exception):
    pass


class Upgrade(Wired):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.costs: list[float] = []  # In USD. Subagents add to the same list.

    def run(self, prompt: str) -> Result:
        try:
            return super().run(prompt)
        except BudgetError as error:
            return self.stop("cost_limit", error)

    def send(self, messages: list[Any], **options: Any) -> Message:
        budget, spent = self.settings.cost_usd, sum(self.costs)
        if budget and spent >= budget:
            raise BudgetError(f"The budget is spent: {spent:.4f} USD.")
        reply = super().send(messages, **options)
        usage: Any = reply.usage.to_dict()
        # If the API has compacted, only `iterations` has all that was billed.
        for part in (usage.get("iterations") or [usage]) if budget else []:
            bill = {"model": self.request["model"], "usage": part}
            price = extract_usage(bill, provider_id="anthropic").calc_price()
            self.costs.append(float(price.total_price))
        return reply
