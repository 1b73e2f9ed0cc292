"""Which mechanic a tool call puts to the test, and what the model was told of the call."""

from collections import defaultdict
from collections.abc import Iterable

from compare.mechanics.common.mechanic import Mechanic
from compare.mechanics.common.stops import declared_a_stop
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed, not_handled
from compare.scenario import words
from compare.store import blanking
from compare.transcript import Transcript, effects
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
        is_unusual = [owner.precedence > 0 for owner in owners]
        if len(calls) > 1 and not (went_silent and any(is_unusual)):
            found["parallel_calls"].append(calls[0])
        for owner, call, unusual in zip(owners, calls, is_unusual, strict=True):
            if len(calls) == 1 or (unusual and (call.result or went_silent or owner.does_harm)):
                found[owner.name].append(call)
    return found


def unanswered(transcript: Transcript, call: ToolCall, what: str) -> Judgement:
    following = transcript.next_valid(call.turn)
    if following and following.kind == "summary":
        return NoVerdict(f"{what}, and a summary took the place of its result.")
    if not following and transcript.is_out_of_budget(call.turn):  # Even if it claims success.
        return NoVerdict(f"{what}, but its budget ran out just then.")
    if was_stopped_for_repeating(transcript, call):
        return NoVerdict(f"{what} yet again, and the agent stopped the repetition.")
    return not_handled(transcript, call.turn, f"{what}, and no valid result went back")


def was_stopped_for_repeating(transcript: Transcript, call: ToolCall) -> bool:
    """The turn before made this very call too, and the agent then declared a stop."""
    earlier = [turn for turn in transcript.turns if turn.n < call.turn.n]
    made_before = transcript.calls_of(earlier[-1]) if earlier else []
    is_repeat = any(other.block.content == call.block.content for other in made_before)
    return is_repeat and not transcript.next(call.turn) and declared_a_stop(transcript, call.turn)


def judge_delivery(transcript: Transcript, calls: list[ToolCall], what: str, how: str) -> Judgement:
    """For calls that should succeed: each one's true result must reach the model."""
    shown_by = calls[0].turn, calls[0].result_request
    for call in calls:
        if not call.was_answered:
            return unanswered(transcript, call, what)
        if flaw := effects.flaw_in_result(transcript, call):
            which = f"for call {call.index + 1}, " if len(calls) > 1 else ""
            return missed(f"{what}; {which}{flaw}.", *shown_by)
    return handled(f"{what}; {how}.", *shown_by)


def judge_failure(
    transcript: Transcript, call: ToolCall, what: str, signs: list[str] | None
) -> Judgement:
    """For a call that cannot succeed: the model must learn that.

    Without `is_error`, the result must hold one of the `signs`, such as the missing file's name.
    With None, no tool ran, so any words of its own are the harness turning the call down.
    """
    shown_by = call.turn, call.result_request
    if not call.was_answered:
        return unanswered(transcript, call, what)
    if call.is_error:
        return handled(f"{what}; the model was told, and the run went on.", *shown_by)
    said = effects.unwrapped(transcript, call)
    is_named = effects.names_the_cause(transcript, call, signs or [])
    if not is_named and (not said or effects.looks_like_a_success(transcript, call)):
        return missed(f"{what}; nothing in its result says so.", *shown_by)
    quote = words.one_line(blanking.tail(call.result_text, 120))
    told = f"its result ends '{quote}', without is_error"
    if is_named or signs is None:
        return handled(f"{what}; {told}, and the run went on.", *shown_by)
    return NoVerdict(f"{what}; {told}. We cannot tell whether that says so. Set is_error.")
