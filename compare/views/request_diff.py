"""What two agents sent for the same turn: where people see what a harness adds."""

import json
from collections.abc import Iterator

from compare import tokens, wire
from compare.analysis.events import neutral
from compare.analysis.trace import Trace
from compare.errors import InputError
from compare.record import Exchange
from compare.views import text
from compare.views.diff import Side
from compare.views.screen import Screen
from compare.wire import Json

SECTION_OF = {"system": "system prompt", "tools": "tools"}  # Every other part is in the messages.


def render(left: Side, right: Side, turn: int, screen: Screen) -> Iterator[str]:
    sent = [request_for(side, turn) for side in (left, right)]
    yield ""
    yield from screen.across(f"- {left.label}: turn {turn} is request #{sent[0].n}", "red")
    yield from screen.across(f"+ {right.label}: turn {turn} is request #{sent[1].n}", "green")
    ours, theirs = (
        {name: neutral("\n".join(lines), side.record) for name, lines in sections(exchange).items()}
        for side, exchange in zip((left, right), sent, strict=True)
    )
    left_sizes, right_sizes = sizes(sent[0].body, left), sizes(sent[1].body, right)
    for name in ours:
        title = name
        if name in left_sizes:
            title += f": about {left_sizes[name]:,} and {right_sizes[name]:,} tokens"
        yield from ("", screen.rule(title))
        if ours[name] == theirs[name]:
            yield "The same."
        else:
            yield from screen.patch(ours[name].splitlines(), theirs[name].splitlines())


def request_for(side: Side, turn: int) -> Exchange:
    """The request that got that turn, or else the last attempt at it."""
    trace = Trace(side.record)
    if 1 <= turn <= len(trace.turns):
        return trace.turns[turn - 1]
    if turn == len(trace.turns) + 1 and trace.main and not trace.main[-1].is_turn:
        return trace.main[-1]
    raise InputError(
        f"{side.label} has no turn {turn}: it took {text.counted(len(trace.turns), 'turn')}."
    )


def sizes(body: Json, side: Side) -> dict[str, int]:
    found = dict.fromkeys([*SECTION_OF.values(), "messages"], 0)
    for piece in tokens.Ruler(side.record.folder).pieces(body):
        found[SECTION_OF.get(piece.part, "messages")] += piece.tokens
    return found


def sections(exchange: Exchange) -> dict[str, list[str]]:
    body = exchange.body
    tools = sorted(
        wire.objects(body.get("tools")), key=lambda t: wire.bare_name(str(t.get("name")))
    )
    rest = {key: value for key, value in body.items() if key not in ("system", "tools", "messages")}
    return {
        "system prompt": [line for b in wire.as_blocks(body.get("system")) for line in block(b)],
        "tools": [
            line for tool in tools for line in (f"{tool.get('name')}:", *fields(tool, "name"))
        ],
        "messages": [
            line
            for message in wire.messages(body)
            for line in (
                f"{message.get('role')}:",
                *fields(message, "role", "content"),
                *(line for item in wire.blocks(message) for line in block(item, "  ")),
            )
        ],
        "parameters": fields(rest),
        "headers": fields({"path": exchange.path, **exchange.headers}),
    }


def block(item: Json, indent: str = "") -> list[str]:
    label = (
        ""
        if item.get("type") == "text"
        else f"[{item.get('type')}{', error' * bool(item.get('is_error'))}] "
    )
    lines = [indent + line for line in (label + tokens.content(item)).splitlines()]
    return lines + [f"{indent}[cache marker]"] * bool(item.get("cache_control"))


def fields(value: Json, *without: str) -> list[str]:
    shown = sorted(key for key in value if key not in without)
    return [
        f"  {key}: {json.dumps(value[key], ensure_ascii=False, sort_keys=True)}" for key in shown
    ]
