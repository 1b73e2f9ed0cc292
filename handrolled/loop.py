"""An agent is a loop: ask the model, run the tools that it calls, repeat.

The model remembers nothing. It knows only the messages that we send it, so
they grow with each turn. After one tool call, they are:

    [{"role": "user", "content": "What did the pilot cost?"},
     {"role": "assistant", "content": [{"type": "tool_use", "id": "t1",
         "name": "read_file", "input": {"path": "notes.md"}}]},
     {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1",
         "content": "The pilot cost 4200 euros.", "is_error": False}]}]
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from handrolled.result import Result, Step, ToolUse, why_unfinished

if TYPE_CHECKING:
    from anthropic import Anthropic
    from anthropic.types import Message, ToolUseBlock

    from handrolled.settings import Settings
    from handrolled.tools import Workspace


@dataclass
class Loop:
    client: Anthropic
    settings: Settings
    workspace: Workspace
    messages: list[Any] = field(default_factory=list)
    result: Result = field(default_factory=Result)

    def run(self, prompt: str) -> Result:
        """Work on one prompt. However it ends, the outcome is returned."""
        self.start(prompt)
        for _ in range(self.settings.max_turns):
            # 1. Send all the messages, and get the model's reply.
            try:
                reply = self.ask_model()
            except Exception as error:
                return self.stop("api_error", error)

            # 2. Add the reply to the messages, exactly as it came.
            self.remember(reply)

            # 3. If the model wants no tool, it has finished or it is stuck.
            if not self.wants_tools(reply):
                return self.stop(why_unfinished(self.result.steps[-1]))

            # 4. Run each call, and add all the results as one message.
            results = self.run_tools(calls_in(reply))
            self.messages.append({"role": "user", "content": results})

        # The model is still calling tools, but its turns are used up.
        return self.stop("max_turns")

    def start(self, prompt: str) -> None:
        """Each prompt begins a new conversation."""
        self.messages = [{"role": "user", "content": prompt}]
        self.result = Result()

    def ask_model(self) -> Message:
        return self.send(self.messages)

    def send(self, messages: list[Any], **options: Any) -> Message:
        """One API call. After a passing error, the client tries twice more."""
        if effort := self.settings.effort:
            options.setdefault("output_config", {})["effort"] = effort
        reply: Message = self.client.messages.create(
            model=self.settings.model,
            max_tokens=self.settings.max_tokens,
            system=self.settings.system,
            tools=self.workspace.tools,
            messages=messages,
            timeout=self.settings.request_seconds,
            **options,
        )
        self.result.usage.add(reply.usage)
        return reply

    def remember(self, reply: Message) -> None:
        """Thinking blocks are signed, so nothing in a reply may be changed."""
        self.messages.append({"role": "assistant", "content": reply.content})
        self.result.steps.append(Step(text_of(reply), reply.stop_reason))
        self.result.output = text_of(reply) or self.result.output

    def wants_tools(self, reply: Message) -> bool:
        return reply.stop_reason == "tool_use"

    def run_tools(self, calls: list[ToolUseBlock]) -> list[dict[str, Any]]:
        return [self.answer(call) for call in calls]

    def answer(self, call: ToolUseBlock) -> dict[str, Any]:
        """A tool that fails is news for the model, not the end of the run."""
        try:
            content, is_error = self.run_tool(call)
        except Exception as error:
            content, is_error = repr(error), True
        used = ToolUse(call.name, call.input, content, is_error)
        self.result.steps[-1].tools.append(used)
        return {
            "type": "tool_result",
            "tool_use_id": call.id,
            "content": content,
            "is_error": is_error,
        }

    def run_tool(self, call: ToolUseBlock) -> tuple[Any, bool]:
        return self.workspace.execute(call.name, call.input)

    def stop(self, reason: str | None, error: object = None) -> Result:
        """With no reason to give, the task was finished."""
        self.result.completed = reason is None
        self.result.reason = reason
        if error:
            self.result.error = f"{type(error).__name__}: {error}"
        return self.result


def text_of(reply: Message) -> str:
    return "".join(b.text for b in reply.content if b.type == "text")


def calls_in(reply: Message) -> list[ToolUseBlock]:
    return [block for block in reply.content if block.type == "tool_use"]
