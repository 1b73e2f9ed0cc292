"""Which mechanic a tool call puts to the test, and what became of the call."""

from collections import defaultdict
from collections.abc import Iterable

from compare.mechanics.common.mechanic import Mechanic
from compare.mechanics.common.verdicts import handled, missed, not_handled
from compare.scenario import files
from compare.store.exchange import Failure
from compare.store.result import Finding
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


def occasions(transcript: Transcript, mechanics: Iterable[Mechanic]) -> dict[str, list[ToolCall]]:
    """The calls that each mechanic is to judge. Those in a cut or refused reply are left out."""
    ranked = sorted(mechanics, key=lambda mechanic: -mechanic.precedence)
    found = defaultdict(list)
    for turn in transcript.turns_ending_on("tool_use"):
        calls = transcript.calls_of(turn)
        owners = [next(m for m in ranked if m.owns and m.owns(transcript, c)) for c in calls]
        # When a reply goes unanswered, its unusual calls are taken to be the cause.
        went_silent = transcript.next(turn) is None
        suspects = [owner for owner in owners if went_silent and owner.precedence > 0]
        if len(calls) > 1 and not suspects:
            found["parallel_calls"].append(calls[0])
        for owner, call in zip(owners, calls, strict=True):
            is_judged = len(calls) == 1 or call.result or owner in suspects
            if is_judged or owner.name == "workspace_escape":
                found[owner.name].append(call)
    return found


def was_answered(transcript: Transcript, call: ToolCall) -> bool:
    """Its result went back in a valid request, before the model's next turn."""
    request, next_turn = call.result_request, transcript.next_turn(call.turn)
    if not request or request.prompt != call.turn.prompt or request.failure is Failure.INVALID:
        return False
    return next_turn is None or request.n <= next_turn.n


def unanswered(transcript: Transcript, call: ToolCall, what: str) -> Finding | None:
    # A summary may stand in for a result, and a full context is another mechanic's.
    following = transcript.next_valid(call.turn)
    if following and following.kind == "summary":
        return None
    return not_handled(transcript, call.turn, f"{what}, and no valid result went back")


def answered_as_error(transcript: Transcript, call: ToolCall, what: str) -> Finding | None:
    shown_by = call.turn, call.result_request
    if not was_answered(transcript, call):
        return unanswered(transcript, call, what)
    if not call.is_error:
        return missed(f"{what}; the result was not marked is_error.", *shown_by)
    if not call.result_text:
        return missed(f"{what}; the result was empty.", *shown_by)
    return handled(f"{what}; an is_error result went back, and the run went on.", *shown_by)


def was_run(transcript: Transcript, call: ToolCall) -> bool:
    """It has a result that is no error, or left a file that no other call can have written."""
    if call.result and not call.is_error:
        return True
    path = transcript.path_of(call) if call.name == "write_file" else None
    if path is None or files.text(transcript.record.changes.get(path)) is None:
        return False
    writers = [c for c in transcript.calls if c.name not in ("read_file", "list_files")]
    return all(c is call or transcript.path_of(c) not in (None, path) for c in writers)
