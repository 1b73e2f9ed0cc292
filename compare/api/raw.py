"""JSON as it comes over the wire, where any part may have the wrong shape."""

import json
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def compact(value: Any) -> str:
    """One spelling for each value, so that equal values give equal text."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    """The objects in a list. Anything that is not a list holds none."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def blocks_in(content: Any) -> list[Json]:
    """Content is a list of blocks, or a string that stands for one text block."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return objects(content)


def kind_of(tool: Json) -> str:
    """A tool with no type is a custom one."""
    return str(tool.get("type") or "custom")


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """A copy in which each string, at any depth, is changed."""
    if isinstance(value, dict):
        return {key: map_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
