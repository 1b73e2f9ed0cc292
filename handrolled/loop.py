"""An agent is a loop: ask the model, run the tools that it calls, repeat.

The model remembers nothing. It knows only the messages that we send it, so
they grow with each turn. After one tool call, they are:

    [{"role": "user", "content": "What did the pilot cost?"},
     {"role": "assistant", "content": [{"type": "tool_use", "id": "t1",
         "name": "read_file", "input": {"path": "notes.md"}}]},
     {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1",
         "content": "The pilot cost 4200 euros.", "is_error": False}]}]

This file needs only the `anthropic` package, so you can copy it anywhere.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from json import JSONDecodeError
from typing import Any

from anthropic import Anthropic, AnthropicError
from anthropic.types import Message, ToolUseBlock


@dataclass
class Loop:
    client: Anthropic
    request: dict[str, Any]  # The same on each turn: model, system, tools...
    # Runs a tool, given its name and input. It returns text, or image blocks.
    execute: Callable[[str, Any], str | list[Any]]
    max_turns: int = 20
    messages: list[Any] = field(default_factory=list)

    def run(self, prompt: str) -> Result:
        """Work on one prompt until the model answers, or cannot go on."""
        self.start(prompt)
        for _ in range(self.max_turns):
            # 1. Send all the messages, and get the model's reply.
            try:
                reply = self.ask_model()
            except AnthropicError as error:
                return self.stop("api_error", error)

            # 2. Add the reply to the messages, exactly as it came.
            self.messages.append(dict(role="assistant", content=reply.content))
            self.result.output = text_of(reply) or self.result.output

            # 3. If the model wants no tool, it has finished or it is stuck.
            if reply.stop_reason != "tool_use":
                return self.stop(why_unfinished(reply))

            # 4. Run each call, and add all the results as one message.
            results = self.run_tools(calls_in(reply))
            self.messages.append(dict(role="user", content=results))

        return self.stop("max_turns")

    def start(self, prompt: str) -> None:
        """Each prompt begins a new conversation."""
        self.messages = [dict(role="user", content=prompt)]
        self.result = Result()

    def ask_model(self) -> Message:
        return self.send(self.messages)

    def send(self, messages: list[Any], **options: Any) -> Message:
        """One API call. The client retries a 429, a 5xx or a timeout twice."""
        request = self.request | options | {"messages": messages}
        # A feature that is still in beta has an endpoint of its own.
        api: Any = self.client.beta if "betas" in request else self.client
        try:
            reply: Message = api.messages.create(**request)
        except (JSONDecodeError, UnicodeError) as error:  # As in half a reply.
            raise AnthropicError(f"The JSON is broken: {error}") from error
        if not getattr(reply, "usage", None):  # Such as a proxy's login page.
            raise AnthropicError(f"The reply is not a message: {reply}")
        self.result.replies.append(reply)
        return reply

    def run_tools(self, calls: list[ToolUseBlock]) -> list[dict[str, Any]]:
        """A result names its call by id, since a reply can make several."""
        results = []
        for call in calls:
            content, is_error = self.run_tool(call)
            result = {"type": "tool_result", "tool_use_id": call.id}
            results.append(result | {"content": content, "is_error": is_error})
        return results

    def run_tool(self, call: ToolUseBlock) -> tuple[Any, bool]:
        """A tool that fails does not end the run: the model gets the error."""
        try:
            return self.execute(call.name, call.input), False
        except Exception as error:
            return repr(error), True

    def stop(self, reason: str | None, error: object = None) -> Result:
        """`reason` says why the task is unfinished. With none, it is done."""
        self.result.completed = reason is None
        self.result.reason = reason
        if error:
            self.result.error = f"{type(error).__name__}: {error}"
        return self.result


@dataclass
class Result:
    output: str = ""  # The answer, or the model's last words if it stopped.
    completed: bool = False
    reason: str | None = None
    error: str | None = None
    replies: list[Message] = field(default_factory=list)  # Each has `usage`.


def text_of(reply: Message) -> str:
    return "".join(b.text for b in reply.content if b.type == "text")


def calls_in(reply: Message) -> list[ToolUseBlock]:
    return [block for block in reply.content if block.type == "tool_use"]


def why_unfinished(reply: Message) -> str | None:
    """Only an answer that the model itself ended is a finished one."""
    if reply.stop_reason in ("end_turn", "stop_sequence"):
        return None if text_of(reply).strip() else "empty"
    if reply.stop_reason == "max_tokens":
        return "truncated"
    if reply.stop_reason == "refusal":
        return "refused"
    return reply.stop_reason or "api_error"
