"""A request as lines of text, in sections, so that two of them can be compared."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from compare.analysis.neutral import neutral
from compare.analysis.patches import patch
from compare.api.blocks import Block, Text, ToolResult
from compare.api.messages import Request
from compare.api.raw import Json, objects
from compare.store.exchange import Exchange
from compare.store.record import Record

LOOK_BACK = 4  # Side calls and retries can come between a request and the one that it extends.
SECTION_OF = {"system": "system prompt", "tools": "tools"}  # Every other part is in the messages.


@dataclass
class Section:
    title: str
    lines: list[str]  # Each starts with -, + or a space.
    remark: str = ""


class Sent(NamedTuple):
    exchange: Exchange
    record: Record


def compared(sent: list[Sent]) -> list[Section]:
    """Of one request or two: what they hold that their earlier requests did not already show."""
    now = [sections(*one, skip=repeated_messages(one)) for one in sent]
    starts = [first_turn(one) for one in sent]
    sizes = [section_sizes(one.exchange.request) for one in sent]
    is_later = all(
        one.exchange.n > start.exchange.n for one, start in zip(sent, starts, strict=True)
    )
    first = [sections(*one, skip=None) for one in starts] if is_later else []
    found = []
    for name in now[0]:
        texts, section = [parts[name] for parts in now], Section(name, [])
        if name in sizes[0]:
            section.title += f": about {' and '.join(f'{size[name]:,}' for size in sizes)} tokens"
        if name != "messages" and is_later and texts == [parts[name] for parts in first]:
            numbers = dict.fromkeys(f"#{start.exchange.n}" for start in starts)
            section.remark = f"As in request {' and '.join(numbers)}."
        elif len(texts) == 2 and texts[0] != texts[1]:
            section.lines = patch(texts[0], texts[1])
        elif len(texts) == 2 and not (name == "messages" and is_later):
            section.remark = "The same."
        else:
            section.lines = [f" {line}" for line in texts[0]]
        if name == "messages" and any(repeated := [repeated_messages(one) for one in sent]):
            counts = " and ".join(dict.fromkeys(map(str, repeated)))
            section.remark = f"Messages that were sent before are left out: {counts}."
        found.append(section)
    return found


def first_turn(sent: Sent) -> Sent:
    turns = (exchange for exchange in sent.record.exchanges if exchange.kind == "turn")
    return Sent(next(turns, sent.exchange), sent.record)


def repeated_messages(sent: Sent) -> int:
    """How many messages at its start one of the last few requests began with too."""
    request, n = sent.exchange.request, sent.exchange.n
    earlier = sent.record.exchanges[max(n - 1 - LOOK_BACK, 0) : n - 1]
    new = [len(request.messages_since(other.request)) for other in earlier]
    return len(request.messages) - min(new, default=len(request.messages))


def sections(exchange: Exchange, record: Record, skip: int | None) -> dict[str, list[str]]:
    """Without the first `skip` messages or, for None, without any.

    The raw body is read only to show the fields that the typed request leaves out.
    """
    request, body = exchange.request, exchange.body
    tools = []
    for tool in sorted(
        objects(body.get("tools")), key=lambda t: record.tool_name(str(t.get("name")))
    ):
        tools += [f"{tool.get('name')}:", *field_lines(tool, without=("name",))]
    found = {
        "system prompt": [line for block in request.system.blocks for line in block_lines(block)],
        "tools": tools,
        "messages": [] if skip is None else message_lines(Sent(exchange, record), skip),
        "parameters": field_lines(body, without=("system", "tools", "messages")),
        "headers": field_lines({"path": exchange.path, **exchange.headers}),
    }
    return {name: neutral("\n".join(lines), record).splitlines() for name, lines in found.items()}


def message_lines(sent: Sent, skip: int) -> list[str]:
    raws, lines = objects(sent.exchange.body.get("messages")), []
    for message, raw in zip(sent.exchange.request.messages[skip:], raws[skip:], strict=True):
        lines += [f"{message.role}:", *field_lines(raw, without=("role", "content"))]
        lines += [f"  {line}" for block in message.blocks for line in block_lines(block)]
    return lines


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
    lines = list(without_repeats((label + block.content).splitlines()))
    return [*lines, "[cache marker]"] if block.cache_marker else lines


def without_repeats(lines: list[str]) -> Iterator[str]:
    for line, group in groupby(lines):
        times = len(list(group))
        yield from [line] * times if times <= 2 else [line, f"[that line, {times:,} times in all]"]


def field_lines(fields: Json, without: tuple[str, ...] = ()) -> list[str]:
    return [
        f"  {key}: {json.dumps(value, ensure_ascii=False, sort_keys=True)}"
        for key, value in sorted(fields.items())
        if key not in without
    ]
