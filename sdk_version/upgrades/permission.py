"""permission: have the SDK ask the user's policy before each call."""

from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
)

from sdk_version.bare import PREFIX, Bare

NOT_ALLOWED = "The user's policy does not allow this call."


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        if self.settings.allows:
            options.allowed_tools, options.permission_mode = [], "default"
            options.can_use_tool = self.decide

    async def decide(self, name: str, input: Any, _: Any) -> PermissionResult:
        allows = self.settings.allows
        if allows and not allows(name.removeprefix(PREFIX), input):
            return PermissionResultDeny(message=NOT_ALLOWED)
        return PermissionResultAllow()
