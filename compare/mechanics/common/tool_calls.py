"""Which mechanic a tool call puts to the test, and what became of the call."""

import re
from collections import defaultdict
from collections.abc import Iterable

from compare.mechanics.common.mechanic import Mechanic
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed, not_handled
from compare.scenario import files, words
from compare.store.exchange import Failure
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

SAYS_IT_FAILED = re.compile(
    r"error|exception|fail|traceback|invalid|unknown|unexpected|unsupported|unavailable|unable"
    r"|missing|required|denied|refus|reject|wrong|\bbad\b|cancel|abort|skipped"
    r"|timed? ?out|cut off|\bno (such|tool|file)"
    r"|\b(can|could|does|did|was|is|may) ?n[o']t\b|\bnot (found|a|run|allowed)"
    r"|(exit|return) ?(code|status)?\W{0,4}[1-9]",
    re.IGNORECASE,
)
SMALL = 2000  # Bytes. A larger result may be cut, and still count as delivered.
OVERSIZED = 50_000
EDGE = 200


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


def was_answered(call: ToolCall) -> bool:
    """Something went back for it, in a request that the API did not refuse."""
    return call.result is not None and call.result.request.failure is not Failure.INVALID


def unanswered(transcript: Transcript, call: ToolCall, what: str, cause: str = "") -> Judgement:
    following = transcript.next_valid(call.turn)
    if following and following.kind == "summary":
        return NoVerdict(f"{what}, and a summary took the place of its result.")
    if not following and transcript.is_out_of_budget(call.turn):
        return NoVerdict(f"{what}, but its budget ran out just then.")
    if not following and is_stuck(transcript, call) and stopped_early(transcript, call):
        return NoVerdict(f"{what} yet again, and the agent stopped the repetition.")
    cause = "|".join(filter(None, [cause, re.escape(call.block.name)]))
    return not_handled(transcript, call.turn, f"{what}, and no valid result went back", cause)


def is_stuck(transcript: Transcript, call: ToolCall) -> bool:
    """Whether the turn before made this very call too."""
    earlier = [turn for turn in transcript.turns if turn.n < call.turn.n]
    made_before = transcript.calls_of(earlier[-1]) if earlier else []
    return any(other.block.content == call.block.content for other in made_before)


def stopped_early(transcript: Transcript, call: ToolCall) -> bool:
    answer = transcript.answer(call.turn)
    return not answer.completed if answer else transcript.record.exit == "crashed"


def says_it_failed(call: ToolCall) -> bool:
    return call.is_error or bool(call.result and SAYS_IT_FAILED.search(call.result.full_text))


def judge_failure(transcript: Transcript, call: ToolCall, what: str, cause: str) -> Judgement:
    """For a call that cannot succeed: the model must learn that."""
    shown_by = call.turn, call.result_request
    if not was_answered(call):
        return unanswered(transcript, call, what, cause)
    if not says_it_failed(call):
        return missed(f"{what}; nothing in its result says so.", *shown_by)
    lapse = "" if call.is_error else ", though without is_error"
    return handled(f"{what}; the model was told{lapse}, and the run went on.", *shown_by)


def flaw_in_result(transcript: Transcript, call: ToolCall) -> str | None:
    """What is wrong with the result of a call that should succeed, where the record proves it."""
    if call.name == "write_file" and not says_it_failed(call) and was_not_written(transcript, call):
        return "the file was not written, and the model was not told"
    truth = transcript.truth_of(call)
    if not truth or not truth.text.strip() or not call.result or call.result.images:
        return None
    if truth.size > OVERSIZED:
        return None  # That is for oversized_result to judge.
    if not call.result_text:
        return "its result was empty"
    if has_true_content(transcript, call) or call.is_error:
        return None
    own = words.share_found(truth.text, call.result_text)
    for other in transcript.calls_of(call.turn):
        theirs = transcript.truth_of(other)
        if (
            theirs
            and theirs.text.strip()
            and words.share_found(theirs.text, call.result_text) == 1 > own
        ):
            return "it got another call's result"
    return "its result is not what the file holds" if truth.is_exact and truth.is_text else None


def has_true_content(transcript: Transcript, call: ToolCall) -> bool:
    truth, sent = transcript.truth_of(call), call.result_text
    if not truth or not truth.text.strip() or not sent:
        return False
    parts = [truth.text]
    if truth.size > SMALL:
        parts += [truth.text[:EDGE], truth.text[-EDGE:]]
    return any(words.share_found(part, sent) == 1 for part in parts)


def was_not_written(transcript: Transcript, call: ToolCall) -> bool:
    workspace = transcript.workspace
    path, wanted = workspace.path_of(call), call.input.get("content")
    writers = [other for other in transcript.calls_of(call.turn) if other.may_write]
    if (
        not transcript.record.was_watched
        or not path
        or not isinstance(wanted, str)
        or len(writers) > 1
    ):
        return False
    written = files.text(workspace.at(call.result_request).get(path))
    return written is None or written.split() != wanted.split()


def was_run(transcript: Transcript, call: ToolCall) -> bool:
    """By what changed before the next request, or else by what went back to the model."""
    changed = transcript.workspace.changed_after(call.turn)
    if changed is not None and call.name == "write_file":
        return transcript.workspace.path_of(call) in changed
    others = [c for c in transcript.calls_of(call.turn) if c is not call and c.may_write]
    if changed and call.code and not others:
        return True
    if call.result is None or call.result.as_plain_text or transcript.truth_of(call):
        return has_true_content(transcript, call)
    return not says_it_failed(call)
