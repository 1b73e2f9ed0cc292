"""The research agent. The SDK runs the loop; this file only sets it up."""

import asyncio
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    ClaudeSDKError,
    SdkMcpTool,
    create_sdk_mcp_server,
)

from handrolled.result import Result
from handrolled.settings import Settings
from handrolled.tools import STANDARD, Tools, Workspace
from sdk_version.stock import with_stock_tools
from sdk_version.transcript import PREFIX, Transcript


def as_sdk_tool(spec: dict[str, Any], workspace: Workspace) -> SdkMcpTool[Any]:
    async def handler(input: dict[str, Any]) -> dict[str, Any]:
        text, is_error = await asyncio.to_thread(
            workspace.execute, spec["name"], input
        )
        content = [{"type": "text", "text": text}]
        return {"content": content, "is_error": is_error}

    return SdkMcpTool(**spec, handler=handler)


def options(workspace: Workspace, settings: Settings) -> ClaudeAgentOptions:
    tools = [as_sdk_tool(spec, workspace) for spec in workspace.tools]
    server = create_sdk_mcp_server("workspace", tools=tools)
    return ClaudeAgentOptions(
        # The same model, prompt, tools and limits as the loop.
        model=settings.model,
        effort=settings.effort,
        # Left alone, the SDK asks for thinking where the loop would get none.
        thinking=None if settings.thinks_unasked else {"type": "disabled"},
        system_prompt=settings.system,
        mcp_servers={"workspace": server},
        allowed_tools=[PREFIX + tool.name for tool in tools],
        cwd=workspace.root,
        max_turns=settings.max_turns,
        max_budget_usd=settings.cost_usd,
        env={
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(settings.max_tokens),
            "API_TIMEOUT_MS": str(round(settings.request_seconds * 1000)),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # No programs: it would run git, and a `.git` can lead anywhere.
            "PATH": os.devnull,
        },
        # Nothing else: no built-in tools, settings files or @file mentions.
        tools=[],
        permission_mode="dontAsk",
        setting_sources=[],
        strict_mcp_config=True,
        verbatim_prompts=True,
        # What the transcript needs: stop reasons, and room for large results.
        include_partial_messages=True,
        max_buffer_size=2**28,
    )


class ResearchAgent:
    """async with ResearchAgent(folder) as agent: await agent.ask("...")"""

    def __init__(
        self,
        workspace: str | Path,
        settings: Settings | None = None,
        stock: bool = False,
        tools: Tools = tuple(STANDARD),
    ) -> None:
        settings = settings or Settings()
        place = Workspace(workspace, settings.tool_seconds, tools)
        chosen = options(place, settings)
        # One client is one conversation, however many prompts it gets.
        self.client = ClaudeSDKClient(
            with_stock_tools(chosen, place) if stock else chosen
        )
        self.transcript = Transcript()

    async def __aenter__(self) -> Self:
        await self.client.connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.client.disconnect()

    async def ask(self, prompt: str) -> Result:
        self.transcript = Transcript(self.transcript.total)
        try:
            await self.client.query(prompt)
            async for message in self.client.receive_response():
                self.transcript.add(message)
        except ClaudeSDKError as error:
            result = self.transcript.result()
            return replace(result, completed=False, error=str(error))
        return self.transcript.result()
