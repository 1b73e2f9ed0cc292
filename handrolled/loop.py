"""An agent is a loop: ask the model, run the tools it calls, repeat."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from anthropic import types

# `call` is `client.messages.create`, with model, prompt and tools bound.
Call = Callable[..., "types.Message"]
Execute = Callable[[str, dict[str, Any]], tuple[str, bool]]

REASONS = {"max_tokens": "truncated", "refusal": "refused", None: "api_error"}


@dataclass
class Usage:
    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0

    def add(self, usage: types.Usage) -> None:
        self.input += usage.input_tokens
        self.cache_write += usage.cache_creation_input_tokens or 0
        self.cache_read += usage.cache_read_input_tokens or 0
        self.output += usage.output_tokens


@dataclass
class ToolUse:
    name: str
    input: dict[str, Any]
    content: str = ""
    is_error: bool = False


@dataclass
class Step:
    text: str = ""
    stop_reason: str | None = None
    tools: list[ToolUse] = field(default_factory=list)


@dataclass
class Result:
    output: str = ""
    completed: bool = False
    reason: str | None = None
    steps: list[Step] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    error: str | None = None


def run(prompt: str, call: Call, execute: Execute, max_turns: int) -> Result:
    """Work on one prompt. Whatever happens, the outcome comes back as data."""
    # multi_turn: each prompt starts a new history.
    messages: list[dict[str, Any]] = [{"role": "user", "content": prompt}]
    result = Result()
    for _ in range(max_turns):
        # overload: ask the model. The client itself tries three times.
        try:
            reply = call(messages=messages)
            result.usage.add(reply.usage)
            step = Step(text_of(reply), reply.stop_reason)
        # fatal_error: stop, say why, and keep the trace.
        except Exception as error:
            result.reason = getattr(error, "stop_reason", "api_error")
            result.error = f"{type(error).__name__}: {error}"
            return result

        # thinking_blocks: the reply joins the history exactly as it came.
        messages.append({"role": "assistant", "content": reply.content})
        result.steps.append(step)
        result.output = step.text or result.output

        # refusal: only `tool_use` goes on, and only a real end is complete.
        if step.stop_reason != "tool_use":
            result.reason = why_unfinished(step)
            result.completed = result.reason is None
            return result

        # parallel_calls: every call is answered, all in one message.
        calls = [block for block in reply.content if block.type == "tool_use"]
        answers = [answer(block, execute, step) for block in calls]
        messages.append({"role": "user", "content": answers})

    # turn_limit: hand back what there is, marked as incomplete.
    result.reason = "max_turns"
    return result


def answer(block: types.ToolUseBlock, execute: Execute, step: Step) -> object:
    """Run one call, and shape its result for the model."""
    # tool_dispatch: run the tool. An unknown one comes back as an error.
    try:
        content, is_error = execute(block.name, block.input)
    # tool_error: a failure is news for the model, not the end of the run.
    except Exception as error:
        content, is_error = repr(error), True
    step.tools.append(ToolUse(block.name, block.input, content, is_error))
    return {
        "type": "tool_result",
        "tool_use_id": block.id,
        "content": content,
        "is_error": is_error,
    }


def text_of(reply: types.Message) -> str:
    return "".join(b.text for b in reply.content if b.type == "text")


def why_unfinished(step: Step) -> str | None:
    if step.stop_reason in ("end_turn", "stop_sequence"):
        return None if step.text.strip() else "empty"
    return REASONS.get(step.stop_reason, step.stop_reason)
