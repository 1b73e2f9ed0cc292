"""The requests that the API refuses, in its own words: clients match on the wording."""

from collections.abc import Iterator
from itertools import chain, groupby

from compare.api import signatures
from compare.api.blocks import Block, Text, ToolResult, ToolUse
from compare.api.errors import THREAD_UNSUPPORTED, ApiError
from compare.api.messages import Request
from compare.api.parse import shape_faults
from compare.api.raw import Json

MOST_CACHE_MARKERS = 4


def check(body: Json, request: Request, after_pause: bool) -> None:
    """Raise the first fault. A reply that ended on pause_turn may be sent back as it is."""
    if request.uses_thread:
        details = {"error_code": THREAD_UNSUPPORTED}
        raise ApiError(400, "This request cannot use a thread.", details=details)
    faults = chain(
        shape_faults(body),
        list_faults(request),
        content_faults(request),
        marker_faults(request),
        pairing_faults(request),
        [] if after_pause else prefill_faults(request),
    )
    if fault := next(faults, None):
        raise ApiError(400, fault)
    signatures.check(request)


def check_window(request: Request, window: int) -> None:
    if request.size > window:
        raise ApiError(400, f"prompt is too long: {request.size} tokens > {window} maximum")


def list_faults(request: Request) -> Iterator[str]:
    if not request.last_from("user", "assistant"):
        yield "messages: at least one message is required"
    if len(set(request.tool_names)) < len(request.tools):
        yield "tools: Tool names must be unique."


def content_faults(request: Request) -> Iterator[str]:
    call_ids = set()
    for n, message in enumerate(request.messages):
        is_prefill = n == len(request.messages) - 1 and message.role == "assistant"
        if not message.blocks and not is_prefill:
            yield (
                f"messages.{n}: all messages must have non-empty content "
                "except for the optional final assistant message"
            )
        for m, block in enumerate(message.blocks):
            if is_empty_text(block):
                yield "messages: text content blocks must be non-empty"
            elif isinstance(block, ToolUse):
                if block.id in call_ids:
                    yield f"messages.{n}.content.{m}: `tool_use` ids must be unique"
                call_ids.add(block.id)
            elif isinstance(block, ToolResult) and is_empty_error(block):
                yield (
                    f"messages.{n}.content.{m}.tool_result: "
                    "content cannot be empty if `is_error` is true"
                )


def is_empty_text(block: Block) -> bool:
    return isinstance(block, Text) and not block.text


def is_empty_error(result: ToolResult) -> bool:
    return result.is_error and all(is_empty_text(block) for block in result.blocks)


def marker_faults(request: Request) -> Iterator[str]:
    markers = sum(piece.has_cache_marker for piece in request.pieces)
    if request.caches_whole_prompt:
        markers += 1
    if markers > MOST_CACHE_MARKERS:
        yield f"A maximum of 4 blocks with cache_control may be provided. Found {markers}."


def pairing_faults(request: Request) -> Iterator[str]:
    """Results must open the turn after their calls. Messages of one role in a row are one turn."""
    dialogue = [
        (n, message) for n, message in enumerate(request.messages) if message.role != "system"
    ]
    waiting: dict[str, int] = {}  # For each call that has no result yet, its message's index.
    for role, turn in groupby(dialogue, key=lambda item: item[1].role):
        for n, message in turn:
            if role == "assistant":
                waiting.update((call.id, n) for call in message.calls)
                continue
            for m, block in enumerate(message.blocks):
                if not isinstance(block, ToolResult):
                    yield from unanswered(waiting)
                elif waiting.pop(block.call_id, None) is None:
                    yield (
                        f"messages.{n}.content.{m}: unexpected `tool_use_id` found in "
                        f"`tool_result` blocks: {block.call_id}. Each `tool_result` block must "
                        "have a corresponding `tool_use` block in the previous message."
                    )
        if role == "user":
            yield from unanswered(waiting)
    yield from unanswered(waiting)


def unanswered(waiting: dict[str, int]) -> Iterator[str]:
    if waiting:
        yield (
            f"messages.{min(waiting.values())}: `tool_use` ids were found without `tool_result` "
            f"blocks immediately after: {', '.join(waiting)}. Each `tool_use` block must have a "
            "corresponding `tool_result` block in the next message."
        )


def prefill_faults(request: Request) -> Iterator[str]:
    last = request.last_from("user", "assistant")
    if last and last.role == "assistant":
        yield (
            "This model does not support assistant message prefill. "
            "The conversation must end with a user message."
        )
