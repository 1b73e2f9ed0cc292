"""Put together the loop, its upgrades, the API's client and the tools."""

from pathlib import Path

import anthropic

from handrolled.result import Result
from handrolled.settings import Settings
from handrolled.tools import STANDARD, Tools, Workspace
from handrolled.upgrading import Upgrades, combined, in_order
from handrolled.wired import Wired


class Agent:
    """Agent("notes", upgrades=["retry"]).ask("What did the pilot cost?")"""

    def __init__(
        self,
        workspace: str | Path,
        settings: Settings | None = None,
        upgrades: Upgrades = (),
        client: anthropic.Anthropic | None = None,
        tools: Tools = tuple(STANDARD),
    ) -> None:
        settings = settings or Settings()
        client = client or anthropic.Anthropic()
        place = Workspace(workspace, settings.tool_seconds, tools)
        self.loop = loop_with(upgrades)(client, settings, place)

    def ask(self, prompt: str) -> Result:
        return self.loop.ask(prompt)


def loop_with(upgrades: Upgrades) -> type[Wired]:
    classes = in_order("handrolled.upgrades", upgrades)
    loop: type[Wired] = combined(Wired, classes)
    return loop
