"""Read Messages API bodies, whatever shape an agent gave them."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]

REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
PLACEHOLDER = re.compile(r"\$\{(\w+)\}")
DOLLAR = "${$}"  # Stands for a plain $, so that ${$}{name} gives ${name}.
FINISHED = ("end_turn", "stop_sequence")


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_blocks(content: Any) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else objects(content)


def messages(body: Json, role: str | None = None) -> list[Json]:
    found = objects(body.get("messages"))
    return [message for message in found if message.get("role") == role] if role else found


def dialogue(body: Json) -> list[Json]:
    """The messages, without those whose role is `system`."""
    return [message for message in messages(body) if message.get("role") != "system"]


def blocks(message: Json | None, *kinds: str) -> list[Json]:
    found = as_blocks((message or {}).get("content"))
    return [block for block in found if block.get("type") in kinds] if kinds else found


def text(message: Json | None, joint: str = "") -> str:
    """The text of a message or of a tool result."""
    return joint.join(str(block.get("text", "")) for block in blocks(message, "text"))


def told(body: Json) -> Iterator[str]:
    """What a request tells the model, in order: user text and tool results."""
    for message in messages(body, "user"):
        for block in blocks(message, "text", "tool_result"):
            said = text(block, "\n") if block["type"] == "tool_result" else block.get("text")
            yield REMINDER.sub("", str(said))


def all_text(body: Json) -> str:
    """The system prompt and the text of every message."""
    everything = [{"content": body.get("system")}, *messages(body)]
    return "\n".join(text(message, "\n") for message in everything)


def tools(body: Json) -> dict[str, Json]:
    return {str(tool.get("name")): tool for tool in objects(body.get("tools"))}


def bare_name(name: str) -> str:
    """mcp__workspace__read_file -> read_file"""
    return name.split("__", 2)[-1] if name.startswith("mcp__") else name


def without_marker(block: Json) -> Json:
    return {key: value for key, value in block.items() if key != "cache_control"}


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """A copy with each string value changed, at any depth."""
    if isinstance(value, dict):
        return {key: map_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def fill(value: Any, names: dict[str, Any]) -> Any:
    """Replace each known ${name}, at any depth, in one pass. Other `$` signs are text."""

    def known(found: re.Match[str]) -> str:
        return str(names.get(found[1], found[0]))

    def filled(text: str) -> str:
        return "$".join(PLACEHOLDER.sub(known, part) for part in text.split(DOLLAR))

    return map_text(value, filled)


def escape(text: str) -> str:
    """Text that `fill` turns back into this text."""
    return re.sub(r"\$(?=\{(\w+|\$)\})", DOLLAR, text)
