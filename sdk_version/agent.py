"""Put together the SDK in bare.py, our upgrades and the tools."""

from pathlib import Path
from typing import Any, Self

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKError

from handrolled.result import Result
from handrolled.settings import Settings
from handrolled.tools import STANDARD, Tools, Workspace
from handrolled.upgrading import Upgrades, combined, in_order
from sdk_version.bare import Bare
from sdk_version.stock import Stock


class ResearchAgent:
    """async with ResearchAgent(folder) as agent: await agent.ask("...")"""

    def __init__(
        self,
        workspace: str | Path,
        settings: Settings | None = None,
        stock: bool = False,
        tools: Tools = tuple(STANDARD),
        upgrades: Upgrades = ("all",),
    ) -> None:
        settings = settings or Settings()
        place = Workspace(workspace, settings.tool_seconds, tools)
        chosen = [*upgrades, Stock] if stock else upgrades
        classes = map(as_class, in_order("sdk_version.upgrades", chosen))
        self.sdk: Bare = combined(Bare, list(classes))(settings, place)

    async def __aenter__(self) -> Self:
        await self.sdk.connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.sdk.client.disconnect()

    async def ask(self, prompt: str) -> Result:
        try:
            return await self.sdk.run(prompt)
        except ClaudeSDKError as error:
            return Result(reason="api_error", error=str(error))

    async def interrupt(self) -> None:
        await self.sdk.client.interrupt()


def as_class(upgrade: Any) -> type:
    """An upgrade that only sets options is a function, so give it a class."""
    if isinstance(upgrade, type):
        return upgrade

    class Upgrade(Bare):
        def configure(self, options: ClaudeAgentOptions) -> None:
            super().configure(options)
            upgrade(options, self.settings)

    return Upgrade
