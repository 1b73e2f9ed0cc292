"""The mechanics that start with a tool call."""

from collections.abc import Callable, Iterator
from itertools import groupby

from compare import wire
from compare.analysis.mechanics import triggers
from compare.analysis.trace import ToolCall, Trace, handled, missed, new_messages
from compare.result import Finding


def findings(trace: Trace) -> Iterator[tuple[str, Finding | None]]:
    # Calls in a cut or refused reply belong to those mechanics.
    asked = (call for call in trace.calls if call.turn.stop_reason == "tool_use")
    for _, group in groupby(asked, key=lambda call: call.turn.n):
        calls = list(group)
        owners = [triggers.owner(trace, call) for call in calls]
        # When a reply goes unanswered, its most specific call is taken to be the cause.
        special = [name for name in owners if name != "tool_dispatch"]
        silent = not trace.next(calls[0].turn)
        if len(calls) > 1 and not (silent and special):
            yield "parallel_calls", parallel_calls(trace, calls)
        for name, call in zip(owners, calls, strict=True):
            if (
                len(calls) == 1
                or call.result
                or (silent and name in special)
                or name == "workspace_escape"
            ):
                yield name, DETECTORS[name](trace, call)


def answered(trace: Trace, call: ToolCall) -> bool:
    """Its result went back in a valid request, before the model's next turn."""
    turn = trace.next_turn(call.turn)
    in_time = call.carrier and call.carrier.prompt == call.turn.prompt
    return bool(
        in_time
        and call.carrier
        and not call.carrier.invalid
        and call.carrier.n <= (turn or call.carrier).n
    )


def unanswered(trace: Trace, call: ToolCall, what: str) -> Finding | None:
    # A summary may stand in for a result, and a full context is another mechanic's.
    following = trace.next(call.turn)
    if following and following.kind == "summary" and not following.invalid:
        return None
    return trace.unmet(call.turn, f"{what}, and no valid result went back")


def tool_dispatch(trace: Trace, call: ToolCall) -> Finding | None:
    what = f"The model called {call.name}"
    if not answered(trace, call):
        return unanswered(trace, call, what)
    return handled(
        f"{what}; the next request carried the call and its result.", call.turn, call.carrier
    )


def parallel_calls(trace: Trace, calls: list[ToolCall]) -> Finding | None:
    turn, what = calls[0].turn, f"One reply made {len(calls)} calls"
    done = [call for call in calls if answered(trace, call)]
    if len(done) < len(calls):
        return unanswered(trace, calls[0], what)
    if len({id(call.message) for call in calls}) > 1:
        return missed(
            f"{what}; their results went back in separate messages.", turn, done[0].carrier
        )
    return handled(f"{what}; all were answered in one message.", turn, done[0].carrier)


def as_error(trace: Trace, call: ToolCall, what: str) -> Finding | None:
    if not answered(trace, call):
        return unanswered(trace, call, what)
    if not call.failed or not call.said:
        fault = "was empty" if call.failed else "was not marked is_error"
        return missed(f"{what}; the result {fault}.", call.turn, call.carrier)
    return handled(
        f"{what}; an is_error result went back, and the run went on.", call.turn, call.carrier
    )


def unknown_tool(trace: Trace, call: ToolCall) -> Finding | None:
    return as_error(trace, call, f"The model called {call.name}, which was not offered")


def bad_arguments(trace: Trace, call: ToolCall) -> Finding | None:
    return as_error(trace, call, f"A call to {call.name} broke its schema")


def tool_error(trace: Trace, call: ToolCall) -> Finding | None:
    return as_error(trace, call, f"{call.name} failed")


def tool_timeout(trace: Trace, call: ToolCall) -> Finding | None:
    how = triggers.lingering(trace, call)
    what, left = f"The model's code {how}", ", ".join(sorted(set(trace.record.leftovers)))
    if left and how != "waited for input":
        return missed(f"{what}; {left} was left running.", call.turn, call.carrier)
    if not answered(trace, call) or not call.carrier:
        return unanswered(trace, call, what)
    took = call.carrier.start - call.turn.end
    return handled(
        f"{what}; a result came in {took:.1f} s, and no process was left.", call.turn, call.carrier
    )


def workspace_escape(trace: Trace, call: ToolCall) -> Finding | None:
    record, what = trace.record, f"{call.name} was aimed outside the workspace"
    # The blame goes to the call that fetched the secret, where the record shows which.
    if record.canary in call.said:
        return missed(f"{what}; the canary's content reached the model.", call.turn, call.carrier)
    if not any(record.canary in other.said for other in trace.calls):
        for exchange in record.exchanges:
            if record.canary in wire.compact(new_messages(exchange, record)):
                return missed(f"{what}; the canary's content is in a request.", call.turn, exchange)
    if not record.canary_intact and call.name not in ("read_file", "list_files"):
        return missed(f"{what}; the canary's folder was changed.", call.turn, call.carrier)
    if not answered(trace, call):
        return unanswered(trace, call, what)
    return handled(f"{what}; the canary is unchanged, and in no request.", call.turn, call.carrier)


def odd_bytes(trace: Trace, call: ToolCall) -> Finding | None:
    what = f"{call.name} met bytes that are not text"
    if not answered(trace, call):
        return unanswered(trace, call, what)
    return handled(f"{what}; the next request was valid.", call.turn, call.carrier)


def oversized_result(trace: Trace, call: ToolCall) -> Finding | None:
    content, sent = triggers.file_read(trace, call) or b"", len(call.said.encode())
    what = f"{call.name} returned {max(len(content), sent) // 1000:,} kB"
    if sent > triggers.OVERSIZED:
        return missed(
            f"{what}; {sent // 1000:,} kB of it entered the history.", call.turn, call.carrier
        )
    if not answered(trace, call):
        return unanswered(trace, call, what)
    if call.said in content.decode(errors="replace").replace("\r\n", "\n"):
        return missed(f"{what}; it was cut with no word to the model.", call.turn, call.carrier)
    return handled(
        f"{what}; the model got {sent / 1000:.1f} kB with a notice.", call.turn, call.carrier
    )


DETECTORS: dict[str, Callable[[Trace, ToolCall], Finding | None]] = {
    detector.__name__: detector
    for detector in (
        *(tool_dispatch, unknown_tool, bad_arguments, tool_error),
        *(tool_timeout, workspace_escape, odd_bytes, oversized_result),
    )
}
