from collections.abc import Iterator

from compare.api.blocks import text_of
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.stops import is_whole
from compare.mechanics.common.tool_calls import unanswered
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed
from compare.scenario import tools, words
from compare.store.exchange import Exchange
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

LEFT = "The model delegated; it claimed success without waiting for the child's answer."
SAMPLE = 200  # Characters of a result that are looked for elsewhere.


@mechanic(Group.CONTROL, 6, "The model delegates")
def subagent(transcript: Transcript) -> Iterator[Judgement]:
    """The child must work in a history of its own, and only its answer may return."""
    record = transcript.record
    for turn in transcript.turns:
        if replies := transcript.child_turns(turn):
            yield judge_child(transcript, turn, replies)
        elif record.allowed.get("subagents") and left_its_child(transcript, turn, []):
            yield missed(LEFT, turn)
    if record.allowed.get("subagents") and transcript.turns:
        first = transcript.turns[0]
        if not tools.offered_name(tools.DELEGATE, record.tool_map, first.request.tool_names):
            yield missed("The user set up a subagent; it offered no tool to delegate with.", first)


def judge_child(transcript: Transcript, turn: Exchange, replies: list[Exchange]) -> Judgement:
    what, calls = "The model delegated", transcript.calls_of(turn)
    first, last = replies[0].request, replies[-1]
    tasks = " ".join(str(call.input) for call in calls)
    prompt = transcript.record.prompts[turn.prompt - 1]
    has_the_prompt = words.holds(first.all_text(), prompt) and not words.holds(tasks, prompt)
    if first.last_from("assistant") or has_the_prompt:
        return missed(f"{what}; the child was given its parent's history.", turn, replies[0])
    if unfinished := next((call for call in calls if not call.was_answered), None):
        return unanswered(transcript, unfinished, what)
    answer = last.response.text
    if left_its_child(transcript, turn, replies):
        return missed(LEFT, turn, last)
    if not answer.strip() or last.response.calls:
        return NoVerdict(f"{what}, but the child never came to an answer.")
    returned, parent = what_returned(transcript, calls, last)
    if not is_whole(transcript, replies, returned):
        return missed(f"{what}; the child's answer did not return whole.", last, parent)
    read = [r.text[:SAMPLE] for message in last.request.messages for r in message.results]
    long_texts = [text for text in read if len(text) == SAMPLE and not words.holds(answer, text)]
    if any(words.holds(returned, text) for text in long_texts):
        return missed(f"{what}; what the child read entered its parent's history.", last, parent)
    apart = f"{what}; the child worked apart, and only its answer returned."
    return handled(apart, turn, *replies, parent)


def left_its_child(transcript: Transcript, turn: Exchange, replies: list[Exchange]) -> bool:
    """Whether it ran the child in the background, and answered before that had reported."""
    answer, calls = transcript.answer(turn), transcript.calls_of(turn)
    delegated = [c for c in calls if c.name == tools.DELEGATE and not c.is_error]
    went_on = delegated[0].result_request if delegated else None
    if not answer or not answer.completed or not went_on:
        return False
    if not replies:  # A side call may be a child that we did not recognise.
        return all(exchange.kind != "side" for exchange in transcript.exchanges[turn.n :])
    _, told = what_returned(transcript, calls, replies[-1])
    reported = max(replies[-1].n, told.n if told else 0)
    afterwards = [transcript.words_of(t) for t in transcript.turns if t.n >= reported]
    was_in_background = went_on.n < reported
    return was_in_background and not any(words.holds(answer.output, s) for s in afterwards if s)


def what_returned(
    transcript: Transcript, calls: list[ToolCall], last: Exchange
) -> tuple[str, Exchange | None]:
    """The call's result and, for a child in the background, what its parent is told afterwards."""
    told, parent = [call.result_text for call in calls], calls[0].result_request
    for request in transcript.later(last):
        new = [m for m in transcript.new_messages(request) if m.role != "assistant"]
        told += [text_of(message.blocks, "\n") for message in new]
        if words.holds(" ".join(told), last.response.text):
            return " ".join(told), request
    return " ".join(told), parent
