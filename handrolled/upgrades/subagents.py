"""subagent: run the same loop on a history of its own, as a tool."""

from copy import copy
from dataclasses import replace
from typing import Any

from anthropic.types import Message, ToolUseBlock

from handrolled.tools import define
from handrolled.wired import Wired

ABOUT = "Hand a task to a helper, who sees nothing else, and get its answer."
ALONE: Any = {"subagents": {}, "output_schema": None, "session": None}


class Upgrade(Wired):
    def send(self, messages: list[Any], **options: Any) -> Message:
        if helpers := self.settings.subagents.items():
            who = " ".join(f"{name}: {h.description}" for name, h in helpers)
            inputs = {"agent": f"Its name. {who}", "task": "All it must know."}
            tool = define("delegate", ABOUT, "agent", "task", **inputs)
            options["tools"] = [*(self.request | options)["tools"], tool]
        return super().send(messages, **options)

    def run_tool(self, call: ToolUseBlock) -> tuple[Any, bool]:
        if call.name != "delegate" or not self.settings.subagents:
            return super().run_tool(call)
        helper = self.settings.subagents.get(str(call.input.get("agent")))
        if not helper or not call.input.get("task"):
            return "delegate needs a helper's name, and a task.", True
        child = copy(self)
        child.settings = replace(self.settings, **ALONE)
        child.request = self.request | {"system": helper.prompt}
        child.messages = []
        end = child.run(str(call.input["task"]))
        self.result.replies += end.replies
        if not end.completed:
            return f"It did not finish ({end.reason}). {end.output}", True
        return end.output, False
