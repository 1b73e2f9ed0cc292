"""The loop as `Agent` runs it: set up from the settings and a workspace.

This adds no behaviour. It only notes each step, for the `Result` that both
agents return.
"""

from typing import Any

from anthropic import Anthropic
from anthropic.types import Message, ToolUseBlock

from handrolled.loop import Loop, text_of
from handrolled.result import Result, Step, ToolUse
from handrolled.settings import Settings
from handrolled.tools import ToolError, Workspace


class Wired(Loop):
    """An upgrade that needs `settings` or `workspace` builds on this."""

    def __init__(
        self, client: Anthropic, settings: Settings, workspace: Workspace
    ) -> None:
        self.settings, self.workspace = settings, workspace
        request: dict[str, Any] = {
            "model": settings.model,
            "max_tokens": settings.max_tokens,
            "system": settings.system,
            "tools": workspace.tools,
            "timeout": settings.request_seconds,
        }
        if settings.effort:
            request["output_config"] = {"effort": settings.effort}
        super().__init__(client, request, self.use_tool, settings.max_turns)

    def use_tool(self, name: str, input: dict[str, Any]) -> Any:
        content, is_error = self.workspace.execute(name, input)
        if is_error:
            raise ToolError(content)
        return content

    def start(self, prompt: str) -> None:
        super().start(prompt)
        self.steps: list[Step] = []

    def ask_model(self) -> Message:
        reply = super().ask_model()
        self.steps.append(Step(text_of(reply), reply.stop_reason))
        return reply

    def run_tools(self, calls: list[ToolUseBlock]) -> list[dict[str, Any]]:
        results = super().run_tools(calls)
        for call, result in zip(calls, results, strict=True):
            told = result["content"], result["is_error"]
            self.steps[-1].tools.append(ToolUse(call.name, call.input, *told))
        return results

    def ask(self, prompt: str) -> Result:
        end = self.run(prompt)
        result = Result(end.output, end.completed, end.reason, self.steps)
        result.error = end.error
        for reply in end.replies:
            result.usage.add(reply.usage)
        return result
