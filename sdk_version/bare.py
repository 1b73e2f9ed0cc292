"""The SDK as it comes: a model, a prompt, tools and a turn limit.

The SDK runs the loop. This file sets it up, and returns what it says.
"""

from dataclasses import dataclass
from typing import Any

from claude_agent_sdk import (
    AssistantMessage,
    ClaudeAgentOptions,
    ClaudeSDKClient,
    Message,
    ResultMessage,
    SdkMcpTool,
    StreamEvent,
    TextBlock,
    ToolResultBlock,
    UserMessage,
    create_sdk_mcp_server,
)

from handrolled.result import Result
from handrolled.settings import Settings
from handrolled.tools import Workspace

PREFIX = "mcp__workspace__"


@dataclass
class Bare:
    settings: Settings
    workspace: Workspace

    async def connect(self) -> None:
        """One client is one process and one conversation."""
        tools = [self.tool(spec) for spec in self.workspace.tools]
        server = create_sdk_mcp_server("workspace", tools=tools)
        options = ClaudeAgentOptions(
            model=self.settings.model,
            system_prompt=self.settings.system,
            tools=[],  # None of its own, so that both agents have the same.
            mcp_servers={"workspace": server},
            allowed_tools=[PREFIX + tool.name for tool in tools],
            cwd=self.workspace.root,
            max_turns=self.settings.max_turns,
            include_partial_messages=True,  # Only these say why a reply ended.
        )
        self.configure(options)
        self.client = ClaudeSDKClient(options)
        await self.client.connect()

    def configure(self, options: ClaudeAgentOptions) -> None:
        """Upgrades change the options here."""

    def tool(self, spec: dict[str, Any]) -> SdkMcpTool[Any]:
        async def handler(input: dict[str, Any]) -> dict[str, Any]:
            content, failed = await self.workspace.run(spec["name"], input)
            return {"content": as_mcp(content), "is_error": failed}

        return SdkMcpTool(**spec, handler=handler)

    async def run(self, prompt: str) -> Result:
        await self.client.query(prompt)
        messages = [message async for message in self.client.receive_response()]
        end = messages[-1]
        assert isinstance(end, ResultMessage)
        return self.result(messages, end)

    def result(self, messages: list[Message], end: ResultMessage) -> Result:
        start, last_words = words_in(messages)
        if end.is_error:
            why = end.result or "; ".join(end.errors or [])
            reason = end.terminal_reason or end.subtype
            return Result(last_words, reason=reason, error=why)
        return Result(start + (end.result or ""), completed=True)


def words_in(messages: list[Message]) -> tuple[str, str]:
    """What the SDK's result lacks: a cut answer's start, and the last words."""
    start = text = interim = ""
    for message in messages:
        match message:
            case object(parent_tool_use_id=str()):
                pass  # It is a subagent's.
            case AssistantMessage([TextBlock(more)], error=None):
                text += more
            case StreamEvent(event={"delta": {"stop_reason": "max_tokens"}}):
                start, text = start + text, ""
            case UserMessage([ToolResultBlock()]):  # So that was no answer.
                interim, start, text = start + text or interim, "", ""
            case UserMessage() | AssistantMessage(stop_reason="refusal"):
                text = ""  # The SDK has rejected that reply.
    return start, start + text or interim


def as_mcp(content: Any) -> list[dict[str, Any]]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [
        {"type": "image", "data": s["data"], "mimeType": s["media_type"]}
        for s in (block["source"] for block in content)
    ]
