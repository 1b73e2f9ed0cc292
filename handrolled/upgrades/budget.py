"""cost_limit: make no further call once the money is spent."""

from typing import Any

from anthropic.types import Message
from genai_prices import extract_usage

from handrolled.loop import Loop
from handrolled.result import Result


class Upgrade(Loop):
    spent = 0.0  # USD

    def send(self, messages: list[Any], **options: Any) -> Message:
        if self.is_over_budget():
            raise RuntimeError(f"The budget is spent: {self.spent:.4f} USD.")
        reply = super().send(messages, **options)
        if self.settings.cost_usd:
            bill = reply.to_dict() | {"model": self.settings.model}
            usage = extract_usage(bill, provider_id="anthropic")
            self.spent += float(usage.calc_price().total_price)
        return reply

    def stop(self, reason: str | None, error: object = None) -> Result:
        if error and self.is_over_budget():
            reason = "cost_limit"
        return super().stop(reason, error)

    def is_over_budget(self) -> bool:
        return self.spent >= (self.settings.cost_usd or float("inf"))
