"""Wire the loop to the API, the tools and any upgrades."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import anthropic
from anthropic.types import Message

from handrolled import loop, prompts, tools
from handrolled.settings import Settings
from handrolled.upgrades import apply


class Agent:
    def __init__(
        self,
        workspace: str | Path,
        settings: Settings | None = None,
        upgrades: Iterable[str] = (),
        client: anthropic.Anthropic | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self.client = client or anthropic.Anthropic()
        self.usage = loop.Usage()
        execute = tools.Workspace(workspace, self.settings.tool_seconds).execute
        self.call, self.execute = apply(
            upgrades, self.create, execute, self.settings
        )

    def create(self, **request: Any) -> Message:
        if self.settings.effort:
            request["output_config"] = {"effort": self.settings.effort}
        reply: Message = self.client.messages.create(
            model=self.settings.model,
            max_tokens=self.settings.max_tokens,
            system=prompts.SYSTEM,
            tools=tools.TOOLS,
            # stalled_request: the client gives up after this long, and resends.
            timeout=self.settings.request_seconds,
            **request,
        )
        self.usage.add(reply.usage)
        return reply

    def ask(self, prompt: str) -> loop.Result:
        self.usage = loop.Usage()
        limit = self.settings.max_turns
        result = loop.run(prompt, self.call, self.execute, limit)
        # An upgrade may make calls that the loop never sees.
        result.usage = self.usage
        return result
