"""permission: ask the user's policy before each call."""

from typing import Any

from anthropic.types import ToolUseBlock

from handrolled.loop import Loop


class Upgrade(Loop):
    def run_tool(self, call: ToolUseBlock) -> tuple[Any, bool]:
        allows = self.settings.allows
        if allows and not allows(call.name, call.input):
            return "The user's policy does not allow this call.", True
        return super().run_tool(call)
