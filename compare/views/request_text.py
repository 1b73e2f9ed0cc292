"""A request as lines of text, in sections, so that two of them can be compared."""

import json

from compare.analysis.neutral import neutral
from compare.api.blocks import Block, Text, ToolResult, bare_name
from compare.api.messages import Request
from compare.api.raw import Json, objects
from compare.store.exchange import Exchange
from compare.store.record import Record

SECTION_OF = {"system": "system prompt", "tools": "tools"}  # Every other part is in the messages.


def sections(exchange: Exchange, record: Record) -> dict[str, list[str]]:
    """The raw body is read only to show the fields that the typed request leaves out."""
    request, body = exchange.request, exchange.body
    tools = []
    for tool in sorted(objects(body.get("tools")), key=lambda t: bare_name(str(t.get("name")))):
        tools += [f"{tool.get('name')}:", *field_lines(tool, without=("name",))]
    messages = []
    for message, raw in zip(request.messages, objects(body.get("messages")), strict=True):
        messages += [f"{message.role}:", *field_lines(raw, without=("role", "content"))]
        messages += [f"  {line}" for block in message.blocks for line in block_lines(block)]
    found = {
        "system prompt": [line for block in request.system.blocks for line in block_lines(block)],
        "tools": tools,
        "messages": messages,
        "parameters": field_lines(body, without=("system", "tools", "messages")),
        "headers": field_lines({"path": exchange.path, **exchange.headers}),
    }
    return {name: neutral("\n".join(lines), record).splitlines() for name, lines in found.items()}


def section_sizes(request: Request) -> dict[str, int]:
    """In estimated tokens."""
    sizes = {"system prompt": 0, "tools": 0, "messages": 0}
    for piece in request.pieces[1:]:  # The first is the API's own.
        sizes[SECTION_OF.get(piece.part, "messages")] += piece.tokens
    return sizes


def block_lines(block: Block) -> list[str]:
    if isinstance(block, Text):
        label = ""
    elif isinstance(block, ToolResult) and block.is_error:
        label = "[tool_result, error] "
    else:
        label = f"[{block.kind}] "
    lines = (label + block.content).splitlines()
    return [*lines, "[cache marker]"] if block.cache_marker else lines


def field_lines(fields: Json, without: tuple[str, ...] = ()) -> list[str]:
    return [
        f"  {key}: {json.dumps(value, ensure_ascii=False, sort_keys=True)}"
        for key, value in sorted(fields.items())
        if key not in without
    ]
