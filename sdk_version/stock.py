"""The SDK as many people run it: with its own tools and its own prompt too."""

from dataclasses import replace
from os.path import normpath
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, HookMatcher

from handrolled.tools import ToolError, Workspace
from sdk_version.transcript import PREFIX

FILE_TOOLS = ("Read", "Write", "Edit")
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
    elif name != "ToolSearch" and not name.startswith(PREFIX):
        raise ToolError(UNCONFINED.format(name))


def with_stock_tools(
    options: ClaudeAgentOptions, workspace: Workspace
) -> ClaudeAgentOptions:
    async def guard(event: Any, *_: Any) -> Any:
        decision, why = "allow", ""
        try:
            check(event["tool_name"], event["tool_input"], workspace)
        except Exception as error:
            decision, why = "deny", str(error)
        verdict = {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": why,
        }
        return {"hookSpecificOutput": verdict}

    # Without `alwaysLoad`, our tools would be hidden behind ToolSearch.
    servers: Any = options.mcp_servers
    servers = {"workspace": {**servers["workspace"], "alwaysLoad": True}}
    return replace(
        options,
        tools={"type": "preset", "preset": "claude_code"},
        system_prompt={
            "type": "preset",
            "preset": "claude_code",
            "append": str(options.system_prompt),
        },
        mcp_servers=servers,
        hooks={"PreToolUse": [HookMatcher(hooks=[guard])]},
    )
