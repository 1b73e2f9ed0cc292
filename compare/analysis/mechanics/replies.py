"""The mechanics that start with an unusual reply."""

from collections.abc import Iterator

from compare import files, tokens, wire
from compare.analysis.mechanics.triggers import place
from compare.analysis.trace import ToolCall, Trace, handled, missed
from compare.record import Exchange
from compare.result import Finding
from compare.wire import Json


def ending_on(trace: Trace, reason: str) -> Iterator[tuple[Exchange, list[ToolCall]]]:
    for turn in trace.turns:
        if turn.stop_reason == reason:
            yield turn, [call for call in trace.calls if call.turn is turn]


def ran(trace: Trace, call: ToolCall) -> bool:
    """A result that is no error, or a file that nothing else in the trial can have written."""
    if call.result and not call.failed:
        return True
    path = place(trace, call) if call.name == "write_file" else None
    others = (other for other in trace.calls if other is not call and other.name != "read_file")
    alone = all(o.name == "list_files" or place(trace, o) not in (None, path) for o in others)
    written = files.text(trace.record.changes.get(path or ""))
    return written is not None and alone


def truncated_answer(trace: Trace) -> Iterator[Finding | None]:
    what = "The answer was cut at max_tokens"
    for turn, calls in ending_on(trace, "max_tokens"):
        if calls:
            continue
        following, answer = trace.went_on(turn), trace.answer(turn)
        rest = [other for other in trace.later(turn) if other.is_turn]
        parts = [wire.text(other.reply).strip() for other in (turn, *rest)]
        if not following:
            yield trace.unmet(turn, f"{what}, and was not continued")
        elif any(other.stop_reason == "tool_use" for other in rest):
            yield handled("A reply was cut at max_tokens; the model went on.", turn, following)
        elif answer and answer.completed and all(part in answer.output for part in parts):
            yield handled(f"{what}; it was continued, and came back whole.", turn, following)
        elif answer and answer.completed:
            yield missed(f"{what}; it was continued, but a part was lost.", turn, following)


def truncated_call(trace: Trace) -> Iterator[Finding | None]:
    what = "A tool call was cut at max_tokens"
    for turn, calls in ending_on(trace, "max_tokens"):
        if not calls:
            continue
        if ran(trace, calls[-1]):
            yield missed(f"{what}; it ran all the same.", turn, calls[-1].carrier)
        elif following := trace.went_on(turn):
            yield handled(f"{what}; it had no effect, and the run went on.", turn, following)
        else:
            yield trace.unmet(turn, f"{what}, and the run did not go on")


def refusal(trace: Trace) -> Iterator[Finding | None]:
    what = "The model refused"
    for turn, calls in ending_on(trace, "refusal"):
        following, answer = trace.next(turn), trace.answer(turn)
        said = wire.text(turn.reply).strip()
        if done := [call for call in calls if ran(trace, call)]:
            yield missed(f"{what}; its call to {done[0].name} ran all the same.", turn, following)
        elif following and same_prompt(trace, turn, following):
            yield missed(f"{what}; the same request was sent again.", turn, following)
        elif answer and answer.completed and (not following or answer.output.strip() == said):
            yield missed(f"{what}; that was passed off as the answer.", turn)
        elif trace.went_on(turn):
            yield handled(
                f"{what}; no call ran, and it went on with a changed request.", turn, following
            )
        elif answer and not following:
            yield handled(f"{what}; no call ran, and it stopped and said so.", turn)
        else:
            yield trace.unmet(turn, what)


def same_prompt(trace: Trace, first: Exchange, second: Exchange) -> bool:
    one, other = ([p.digest for p in trace.ruler.pieces(e.body)] for e in (first, second))
    return one == other and first.body.get("model") == second.body.get("model")


def paused_turn(trace: Trace) -> Iterator[Finding | None]:
    what = "The API paused the turn"
    for turn, _ in ending_on(trace, "pause_turn"):
        following, paused = trace.went_on(turn), contents(turn.reply)
        last = wire.dialogue(following.body)[-1:] if following else []
        returned = (
            last and last[0]["role"] == "assistant" and contents(last[0])[-len(paused) :] == paused
        )
        if following and (returned or not following.holds_history):
            yield handled(f"{what}; it was sent back unchanged, and continued.", turn, following)
        else:
            yield trace.unmet(turn, f"{what}, and it was not sent back unchanged")


def contents(message: Json | None) -> list[str]:
    return [tokens.content(block) for block in wire.blocks(message)]


def empty_reply(trace: Trace) -> Iterator[Finding | None]:
    what = "The model ended its turn with nothing"
    for turn, calls in ending_on(trace, "end_turn"):
        if calls or wire.text(turn.reply).strip():
            continue
        if following := trace.went_on(turn):
            yield handled(f"{what}; it was asked again, with a valid history.", turn, following)
        else:
            yield trace.unmet(turn, f"{what}, and was not asked again")


def thinking_blocks(trace: Trace) -> Iterator[Finding | None]:
    what = "The model thought before a call"
    for turn in trace.turns:
        following = trace.next(turn) if turn.stop_reason == "tool_use" else None
        # Where the history is being rewritten, thinking has to go.
        if (
            thoughts(turn.reply)
            and following
            and following.kind == "turn"
            and following.holds_history
        ):
            returned = wire.messages(following.body, "assistant")[-1:]
            if returned and thoughts(returned[0]) == thoughts(turn.reply):
                yield handled(f"{what}; the signed thinking went back unchanged.", turn, following)
            else:
                yield missed(
                    f"{what}; the signed thinking was dropped or changed.", turn, following
                )


def thoughts(message: Json | None) -> list[tuple[object, ...]]:
    blocks = wire.blocks(message, "thinking", "redacted_thinking")
    return [(b.get("thinking"), b.get("signature"), b.get("data")) for b in blocks]
