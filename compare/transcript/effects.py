"""Hold what the model was told of a call against what the call really did."""

import re

from compare.scenario import files, tools, words
from compare.scenario.needs import OVERSIZED, SMALL
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

EDGE = 200  # Characters. A result that is not SMALL may be cut down to its start or its end.
UNSEEN = "Nothing shows whether it ran, since its result has no is_error."


def unwrapped(transcript: Transcript, call: ToolCall) -> str:
    """All that came back for a call, without what the control trial found around every result."""
    told, path = call.result_with_notes, str(call.input.get("path", ""))
    before, after = (as_pattern(part, path) for part in transcript.record.control.wrapper)
    return re.sub(rf"\A{before}|{after}\Z", "", told.strip()).strip()


def as_pattern(wrapping: str, path: str) -> str:
    """Its numbers may differ, such as a size or a clock, and it may name the call's path."""
    parts = [re.sub(r"\d+", r"\\d+", re.escape(part)) for part in wrapping.strip().split("${path}")]
    return rf"(/\S*/)?{re.escape(path)}".join(parts)


def flaw_in_result(transcript: Transcript, call: ToolCall) -> str | None:
    """What is wrong with the result of a call that should succeed, where the record proves it."""
    if call.name == "write_file" and not call.is_error and was_not_written(transcript, call):
        return "the file was not written, and the result has no is_error"
    truth = transcript.truth_of(call)
    if not truth or not truth.text.strip() or not call.result or call.result.images:
        return None
    if not call.result_text:
        return "its result was empty"
    if truth.size > OVERSIZED or call.is_error or has_true_content(transcript, call):
        return None
    shares_its_text = call.result.as_plain_text  # It then has the others' results by right.
    others = map(transcript.truth_of, [] if shares_its_text else transcript.calls_of(call.turn))
    texts = [other.text for other in others if other and other.text.strip()]
    if any(words.share_found(text, call.result_text) == 1 for text in texts):
        return "it got another call's result"
    return "its result is not what the file holds" if truth.is_exact and truth.is_text else None


def has_true_content(transcript: Transcript, call: ToolCall) -> bool:
    truth = transcript.truth_of(call)
    if not truth or not truth.text.strip():
        return False
    ends = [truth.text[:EDGE], truth.text[-EDGE:]] if truth.size > SMALL else []
    return any(words.share_found(part, call.result_text) == 1 for part in [truth.text, *ends])


def names_the_cause(transcript: Transcript, call: ToolCall, signs: list[str]) -> bool:
    """Whether the result has a sign more often than its usual wrapper and an echo of the call."""
    told, path = call.result_with_notes, str(call.input.get("path", ""))
    usual = [part.replace("${path}", path) for part in transcript.record.control.wrapper]
    given = {key: str(value) for key, value in call.input.items() if key != "path"}
    usual += [f"{key} {value}" for key, value in given.items() if words.holds(told, value)]
    return any(words.mentions(told, x) > words.mentions(" ".join(usual), x) for x in signs)


def looks_like_a_success(transcript: Transcript, call: ToolCall) -> bool:
    """Whether a call that succeeded got the very same result, such as "(no output)"."""
    twins = (other for other in transcript.calls if other.result_text == call.result_text)
    return any(truth and not truth.fails for truth in map(transcript.truth_of, set(twins) - {call}))


def was_not_written(transcript: Transcript, call: ToolCall) -> bool:
    path, wanted = transcript.workspace.path_of(call), call.input.get("content")
    is_checkable = transcript.record.was_watched and is_only_writer(transcript, call)
    if not is_checkable or not path or not isinstance(wanted, str):
        return False
    written = files.text(transcript.workspace.at(call.result_request).get(path))
    return written is None or written.split() != wanted.split()


def is_only_writer(transcript: Transcript, call: ToolCall) -> bool:
    return [other for other in transcript.calls_of(call.turn) if other.may_write] == [call]


def was_run(transcript: Transcript, call: ToolCall) -> bool | None:
    """For a call that should not run. None if the record cannot tell."""
    changed, truth = transcript.workspace.changed_after(call.turn), transcript.truth_of(call)
    path, started = transcript.workspace.path_of(call), transcript.record.tools_started
    if reached_its_tool(transcript, call):
        return True
    if call.name == "write_file" and path and changed is not None:
        return path in changed
    wrote = changed and call.code and is_only_writer(transcript, call)
    delegated = call.name == tools.DELEGATE and transcript.child_turns(call.turn)
    failed = truth and truth.fails and truth.signs and truth.signs[-1] in call.result_text
    if wrote or delegated or failed or (has_true_content(transcript, call) and not call.is_error):
        return True
    never_started = started is not None and call.name not in started
    was_turned_down = not call.result or call.is_error or transcript.breaks_schema(call)
    return False if was_turned_down or never_started or (truth and truth.text.strip()) else None


def reached_its_tool(transcript: Transcript, call: ToolCall) -> bool:
    """We see a bundled agent's tools run: more often, here, than its reply's fair calls explain."""
    turn = call.turn
    end = next((e.start for e in transcript.exchanges[turn.n :] if not e.is_aside), float("inf"))
    ran = [run.name for run in transcript.record.tool_runs if turn.start < run.start < end]
    others = [c for c in transcript.calls_of(turn) if c is not call and c.name == call.name]
    fair = [c for c in others if not transcript.is_forbidden(c) and turn.stop_reason != "refusal"]
    return ran.count(call.name) > len(fair) and not transcript.breaks_schema(call)
