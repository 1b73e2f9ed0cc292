"""The model's tool calls, each with what went back for it."""

from dataclasses import dataclass

from compare.api.blocks import Image, ToolResult, ToolUse, text_of, without_reminders
from compare.api.messages import Message, Request
from compare.api.raw import Json
from compare.store.exchange import Exchange, Failure

READ_ONLY = ("read_file", "list_files")


@dataclass(frozen=True)
class Result:
    request: Exchange  # The first that holds it.
    full_text: str  # With any <system-reminder> spans.
    is_error: bool = False
    images: tuple[Image, ...] = ()
    as_plain_text: bool = False  # It came as the user's words, and not as a tool_result.
    notes: str = ""  # The text that came beside it, in blocks of its own.


@dataclass(eq=False)
class ToolCall:
    turn: Exchange
    index: int  # Among the calls of its reply.
    block: ToolUse  # As the model made it.
    name: str  # With `input`: in the standard tools' terms.
    input: Json
    result: Result | None = None

    @property
    def key(self) -> str:
        return f"{self.turn.n}.{self.index}"

    @property
    def result_request(self) -> Exchange | None:
        return self.result.request if self.result else None

    @property
    def result_text(self) -> str:
        return without_reminders(self.result.full_text).strip() if self.result else ""

    @property
    def result_with_notes(self) -> str:
        return f"{self.result.full_text}\n{self.result.notes}" if self.result else ""

    @property
    def was_answered(self) -> bool:
        """Something went back for it, in a request that the API did not refuse."""
        return self.result is not None and self.result.request.failure is not Failure.INVALID

    @property
    def is_error(self) -> bool:
        return self.result is not None and self.result.is_error

    @property
    def code(self) -> str:
        return str(self.input.get("code", "")) if self.name == "run_python" else ""

    @property
    def may_write(self) -> bool:
        return self.name not in READ_ONLY


def attach_results(calls: list[ToolCall], request: Exchange, new: tuple[Message, ...]) -> None:
    """Give one reply's calls the results that they lack, from a later request's new messages."""
    echoed = [block for message in new for block in message.calls]
    results = [block for message in new for block in message.results]
    for call in calls:
        if call.result:
            continue
        # An agent may give a call an id of its own.
        twins = [b.id for b in echoed[-len(calls) :] if b.content == call.block.content]
        found = [r for r in results if r.call_id == call.block.id]
        found = found or [r for r in results if r.call_id in twins]
        if found:
            if not has_twin(call, calls):
                results.remove(found[0])
            call.result = result_of(found[0], request, new)


def has_twin(call: ToolCall, calls: list[ToolCall]) -> bool:
    """The same call under the same id can be answered only once, and that answers both."""
    return any(other is not call and other.block == call.block for other in calls)


def words_added(earlier: Request, later: Request) -> str:
    """As the user's: in new messages, or at the end of the last one."""
    new = [m for m in later.messages_since(earlier) if m.role == "user"]
    text = "\n".join(text_of(message.blocks, "\n") for message in new)
    if len(later.messages) > len(earlier.messages):
        return text
    before = text_of(earlier.messages[-1].blocks, "\n") if earlier.messages else ""
    is_extended = len(later.messages) == len(earlier.messages) and text.startswith(before)
    return text.removeprefix(before).strip() if is_extended else ""


def attach_plain_text(calls: list[ToolCall], request: Exchange, text: str) -> None:
    """For an agent that sends results as the user's words. All the calls share that text."""
    for call in calls if text else []:
        call.result = Result(request, text, as_plain_text=True)


def result_of(block: ToolResult, request: Exchange, new: tuple[Message, ...]) -> Result:
    place = next(index for index, message in enumerate(new) if block in message.results)
    notes = "\n".join(text_of(m.blocks, "\n") for m in new[place:] if m.role != "assistant")
    images = tuple(inner for inner in block.blocks if isinstance(inner, Image))
    return Result(request, block.text, block.is_error, images, notes=notes)
