"""permission: ask the user's policy before each call."""

from typing import Any

from anthropic.types import ToolUseBlock

from handrolled.wired import Wired


class Upgrade(Wired):
    def run_tool(self, call: ToolUseBlock) -> tuple[Any, bool]:
        allows = self.settings.allows
        try:
            if allows and not allows(call.name, call.input):
                return "The user's policy does not allow this call.", True
        except Exception as error:  # The model's input can be anything.
            return f"The user's policy failed on this call: {error!r}", True
        return super().run_tool(call)
