"""Exchanges with the hosted API that were recorded elsewhere: one JSON object on each line.

Each has `request`, `status` and `response` (JSON, or a stream's text), and may have `path`,
`source` and `n`.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from compare.api.compaction import asked_for
from compare.api.meter import Meter
from compare.api.raw import Json, as_object, objects
from compare.errors import InputError


@dataclass(frozen=True)
class Recording:
    source: str
    n: int
    body: Json
    status: int
    reply: Json | None
    usage: Json | None
    only_counts: bool = False  # A request to count tokens, which needs no max_tokens.
    headers: dict[str, str] | None = None  # The request's, if they are known in full.


def read(path: Path) -> Iterator[Recording]:
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                yield recording(json.loads(line), path.name, number)
        except (ValueError, KeyError, TypeError, AttributeError):
            expected = "expected a JSON object with request, status and response"
            raise InputError(f"{path}:{number}: {expected}.") from None


def recording(line: Json, file: str, number: int) -> Recording:
    source, n = line.get("source", file), line.get("n", number)
    body, status, response = as_object(line["request"]), line["status"], line["response"]
    if "count_tokens" in line.get("path", ""):
        usage = as_object(response) if status == 200 else None
        return Recording(source, n, body, status, None, usage, only_counts=True)
    meter = Meter()
    if isinstance(response, str):
        for chunk in response.replace("\r\n", "\n").split("\n\n"):
            meter.read_event(chunk.encode())
    else:
        meter.read_body(json.dumps(response).encode(), status)
    return Recording(source, n, body, status, meter.reply(), meter.usage)


def uses_server_features(body: Json) -> bool:
    """Whether the API adds text of its own that the request does not show."""
    has_own_tools = any(
        tool.get("type") not in (None, "custom") for tool in objects(body.get("tools"))
    )
    return has_own_tools or "mcp_servers" in body or "container" in body or bool(asked_for(body))
