"""The SDK as many people run it: with its own tools and its own prompt too."""

from os.path import normpath
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, HookMatcher

from handrolled.tools import ToolError, Workspace
from sdk_version.bare import PREFIX, Bare

FILE_TOOLS = ("Read", "Write", "Edit")
HARMLESS = ("ToolSearch", "StructuredOutput")
UNCONFINED = "{} cannot be kept inside the workspace. Use the workspace tools."


def check(name: str, input: dict[str, Any], workspace: Workspace) -> None:
    """Allow only the calls that are known to stay inside the workspace."""
    if name in FILE_TOOLS:
        path = str(input.get("file_path", ""))
        # The CLI expands `~` and trims spaces, after this check has passed.
        if path.startswith("~") or path != path.strip():
            raise ToolError(f"{path} is not a plain path in the workspace.")
        # Its `..` is textual, and the system's follows links: check both.
        workspace.resolve(path)
        workspace.resolve(normpath(workspace.root / path))
    elif name not in HARMLESS and not name.startswith(PREFIX):
        raise ToolError(UNCONFINED.format(name))


class Stock(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.tools = {"type": "preset", "preset": "claude_code"}
        options.system_prompt = {
            "type": "preset",
            "preset": "claude_code",
            "append": self.settings.system,
        }
        # Without `alwaysLoad`, our tools would be hidden behind ToolSearch.
        servers: Any = options.mcp_servers
        servers["workspace"]["alwaysLoad"] = True
        options.hooks = {"PreToolUse": [HookMatcher(hooks=[self.guard])]}

    async def guard(self, event: Any, *_: Any) -> Any:
        name, input = event["tool_name"], event["tool_input"]
        decision, why, allows = "allow", "", self.settings.allows
        try:
            if name != "Agent" or not self.settings.subagents:
                check(name, input, self.workspace)
            if allows and not allows(name.removeprefix(PREFIX), input):
                raise ToolError("The user's policy does not allow this call.")
        except Exception as error:
            decision, why = "deny", str(error)
        verdict = {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": why,
        }
        return {"hookSpecificOutput": verdict}
