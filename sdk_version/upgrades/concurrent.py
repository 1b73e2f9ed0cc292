"""concurrent_tools (one setting): tell the SDK which tools only read."""

from dataclasses import replace
from typing import Any

from claude_agent_sdk import SdkMcpTool, ToolAnnotations

from sdk_version.bare import Bare


class Upgrade(Bare):
    def tool(self, spec: dict[str, Any]) -> SdkMcpTool[Any]:
        hint = ToolAnnotations(
            readOnlyHint=spec["name"] in self.workspace.read_only
        )
        return replace(super().tool(spec), annotations=hint)
