"""The model's tool calls, each with the result that went back for it."""

from dataclasses import dataclass
from functools import cached_property

from compare.api.blocks import ToolResult, ToolUse, without_reminders
from compare.api.messages import Message
from compare.api.raw import Json
from compare.store.exchange import Exchange


@dataclass(eq=False)
class ToolCall:
    turn: Exchange
    block: ToolUse  # As the model made it.
    name: str  # With `input`: in the standard tools' terms.
    input: Json
    result: ToolResult | None = None
    result_request: Exchange | None = None  # The first request that holds the result,
    result_message: Message | None = None  # and the message that it is in.

    @cached_property
    def result_text(self) -> str:
        return without_reminders(self.result.text).strip() if self.result else ""

    @property
    def is_error(self) -> bool:
        return self.result is not None and self.result.is_error

    @property
    def code(self) -> str:
        return str(self.input.get("code", "")) if self.name == "run_python" else ""
