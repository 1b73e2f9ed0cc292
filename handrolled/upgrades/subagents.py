"""subagent: run the same loop on a history of its own, as a tool."""

from dataclasses import replace
from typing import Any

from anthropic.types import ToolUseBlock

from handrolled.loop import Loop
from handrolled.tools import define

ABOUT = "Hand a task to a helper, who sees nothing else, and get its answer."


class Upgrade(Loop):
    def start(self, prompt: str) -> None:
        super().start(prompt)
        tools = [t for t in self.workspace.tools if t["description"] != ABOUT]
        if helpers := self.settings.subagents.items():
            who = " ".join(f"{name}: {h.description}" for name, h in helpers)
            inputs = {"agent": f"Its name. {who}", "task": "All it must know."}
            tools.append(define("delegate", ABOUT, *inputs, **inputs))
        self.workspace.tools = tools

    def run_tool(self, call: ToolUseBlock) -> tuple[Any, bool]:
        if call.name != "delegate" or not self.settings.subagents:
            return super().run_tool(call)
        helper = self.settings.subagents[str(call.input["agent"])]
        parent = self.settings, self.messages, self.result, self.workspace.tools
        alone: Any = {"subagents": {}, "output_schema": None, "session": None}
        self.settings = replace(self.settings, system=helper.prompt, **alone)
        self.messages = []
        try:
            child = self.run(str(call.input["task"]))
        finally:
            self.settings, self.messages, self.result, tools = parent
            self.workspace.tools = tools
        self.result.usage += child.usage
        if not child.completed:
            return f"It did not finish ({child.reason}). {child.output}", True
        return child.output, False
