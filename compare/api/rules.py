"""The requests that the API refuses, in its own words: clients match on the wording."""

from collections.abc import Iterator, Mapping
from itertools import chain, groupby, pairwise

from compare.api import compaction, server_tools, signatures
from compare.api.blocks import Block, Image, Text, ToolResult, ToolUse
from compare.api.errors import THREAD_UNSUPPORTED, ApiError
from compare.api.header_rules import header_faults
from compare.api.messages import Request
from compare.api.option_rules import option_faults
from compare.api.parse import only_sets_options, shape_faults
from compare.api.raw import Json
from compare.api.schema_rules import schema_faults

MOST_CACHE_MARKERS = 4
IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")
MOST_IMAGE_BYTES = 5 * 1024 * 1024  # Of base64.
MOST_PIXELS = 8000


def check(body: Json, request: Request, headers: Mapping[str, str]) -> None:
    if request.options.uses_thread:
        details = {"error_code": THREAD_UNSUPPORTED}
        raise ApiError(400, "This request cannot use a thread.", details=details)
    if fault := first_fault(body, request, headers):
        raise ApiError(400, fault)
    signatures.check(request)


def first_fault(body: Json, request: Request, headers: Mapping[str, str] | None) -> str | None:
    """Recordings leave headers out, so with none, the rules about them are passed over."""
    faults = chain(
        shape_faults(body),
        [] if headers is None else header_faults(body, request, headers),
        option_faults(request),
        schema_faults(request),
        list_faults(request),
        content_faults(body, request),
        marker_faults(request),
        pairing_faults(request),
        pause_faults(request),
        prefill_faults(request),
    )
    return next(faults, None)


def check_window(request: Request, window: int | None) -> None:
    """With no window given, it is that of the model that the request names."""
    window = window or request.facts.window
    if request.size > window:
        raise ApiError(400, f"prompt is too long: {request.size} tokens > {window} maximum")


def list_faults(request: Request) -> Iterator[str]:
    if not request.last_from("user", "assistant"):
        yield "messages: at least one message is required"
    if len(set(request.tool_names)) < len(request.tools):
        yield "tools: Tool names must be unique."
    for n, message in enumerate(request.messages):
        if message.role == "system" and (n == 0 or "system messages" in request.facts.refuses):
            yield f'messages.{n}: Unexpected role "system". Use the top-level `system` parameter.'


def content_faults(body: Json, request: Request) -> Iterator[str]:
    call_ids = set()
    for n, message in enumerate(request.messages):
        is_prefill = n == len(request.messages) - 1 and message.role == "assistant"
        is_empty = not message.blocks and not is_prefill
        if is_empty and not only_sets_options(compaction.as_read(body["messages"])[n]):
            yield (
                f"messages.{n}: all messages must have non-empty content "
                "except for the optional final assistant message"
            )
        is_spoken_reply = message.role == "assistant" and bool(message.text.strip())
        for m, block in enumerate(message.blocks):
            yield from block_faults(block, f"messages.{n}.content.{m}", is_spoken_reply)
            if isinstance(block, ToolUse):
                if block.id in call_ids:
                    yield f"messages.{n}.content.{m}: `tool_use` ids must be unique"
                call_ids.add(block.id)


def block_faults(block: Block, where: str, beside_text: bool = False) -> Iterator[str]:
    """The API itself sends blank blocks between the text of a reply, and takes those back."""
    match block:
        case Text(text=""):
            yield "messages: text content blocks must be non-empty"
        case Text() if block.text.isspace() and not beside_text:
            yield "messages: text content blocks must contain non-whitespace text"
        case Image() if block.media_type is not None:
            yield from image_faults(block, f"{where}.image.source.base64")
        case ToolUse() if not isinstance(block.input, dict):
            yield f"{where}.tool_use.input: Input should be a valid dictionary"
        case ToolResult() if is_empty_error(block):
            yield f"{where}.tool_result: content cannot be empty if `is_error` is true"
        case ToolResult():
            for index, inner in enumerate(block.blocks):
                if isinstance(inner, Image):
                    yield from block_faults(inner, f"{where}.tool_result.content.{index}")


def image_faults(image: Image, where: str) -> Iterator[str]:
    if image.media_type not in IMAGE_TYPES:
        listed = "'image/jpeg', 'image/png', 'image/gif' or 'image/webp'"
        yield f"{where}.media_type: Input should be {listed}"
    elif len(image.data) > MOST_IMAGE_BYTES:
        sizes = f"{len(image.data)} bytes > {MOST_IMAGE_BYTES} bytes"
        yield f"{where}: image exceeds 5 MB maximum: {sizes}"
    elif not image.picture:
        yield f"{where}.data: invalid base64 data, or could not process image"
    elif image.picture.media_type != image.media_type:
        yield f"{where}.data: Image does not match the provided media type {image.media_type}"
    elif max(image.picture.width, image.picture.height) > MOST_PIXELS:
        too_large = f"exceed max allowed size: {MOST_PIXELS} pixels"
        yield f"{where}.data: At least one of the image dimensions {too_large}"


def is_empty_text(block: Block) -> bool:
    return isinstance(block, Text) and not block.text


def is_empty_error(result: ToolResult) -> bool:
    return result.is_error and all(is_empty_text(block) for block in result.blocks)


def marker_faults(request: Request) -> Iterator[str]:
    markers = len([piece for piece in request.pieces if piece.cache_marker])
    if request.options.cache_marker:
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
    if not request.options.resume_token:  # The turn that made those calls is not over.
        yield from unanswered(waiting)


def unanswered(waiting: dict[str, int]) -> Iterator[str]:
    if waiting:
        yield (
            f"messages.{min(waiting.values())}: `tool_use` ids were found without `tool_result` "
            f"blocks immediately after: {', '.join(waiting)}. Each `tool_use` block must have a "
            "corresponding `tool_result` block in the next message."
        )


def pause_faults(request: Request) -> Iterator[str]:
    """A paused reply must be sent back last, with no user message after it."""
    for n, (message, following) in enumerate(pairwise(request.messages)):
        call = server_tools.open_call(message)
        if call and not message.calls and following.role == "user":
            name, id = call.fields.get("name"), call.fields.get("id")
            yield (
                f"messages.{n}: `{name}` tool use with id `{id}` was found without a "
                f"corresponding `{name}_tool_result` block"
            )


def prefill_faults(request: Request) -> Iterator[str]:
    last = request.last_from("user", "assistant")
    if not last or last.role != "assistant" or "prefill" not in request.facts.refuses:
        return
    was_paused = any(b.kind.endswith(("_tool_use", "_tool_result")) for b in last.blocks[-1:])
    if not (was_paused or request.options.compacts_now or request.options.resume_token):
        yield (
            "This model does not support assistant message prefill. "
            "The conversation must end with a user message."
        )
