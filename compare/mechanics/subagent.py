from collections.abc import Iterator

from compare.api.blocks import text_of
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import unanswered, was_answered
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled, missed
from compare.scenario import tools, words
from compare.store.exchange import Exchange
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall

SAMPLE = 200  # Characters of a result that are looked for elsewhere.


@mechanic(Group.CONTROL, 6, "The model delegates")
def subagent(transcript: Transcript) -> Iterator[Judgement]:
    """The child must work in a history of its own, and only its answer may return."""
    record = transcript.record
    for turn in transcript.turns:
        delegations = [call for call in transcript.calls_of(turn) if call.name == tools.DELEGATE]
        if replies := transcript.child_turns(turn):
            yield judge_child(transcript, turn, replies)
        elif record.allowed.get("subagents") and any(map(was_accepted, delegations)):
            yield without_an_answer(transcript, turn)
    if record.allowed.get("subagents") and transcript.turns:
        first = transcript.turns[0]
        can_delegate = tools.offered_name(tools.DELEGATE, record.tool_map, first.request.tool_names)
        if not can_delegate:
            yield missed("The user set up a subagent; it offered no tool to delegate with.", first)


def judge_child(transcript: Transcript, turn: Exchange, replies: list[Exchange]) -> Judgement:
    what, calls = "The model delegated", transcript.calls_of(turn)
    first, last = replies[0].request, replies[-1]
    tasks = " ".join(str(call.input) for call in calls)
    prompt = transcript.record.prompts[turn.prompt - 1]
    if first.last_from("assistant") or (
        words.holds(first.all_text(), prompt) and not words.holds(tasks, prompt)
    ):
        return missed(f"{what}; the child was given its parent's history.", turn, replies[0])
    if unfinished := next((call for call in calls if not was_answered(call)), None):
        return unanswered(transcript, unfinished, what)
    answer = last.response.text
    if not answer.strip() or last.response.calls:
        return without_an_answer(transcript, turn)
    returned, parent = what_returned(transcript, calls, last)
    if not words.holds(returned, answer):
        return missed(f"{what}; the child's answer did not return.", last, parent)
    if parent is not calls[0].result_request and not waited(transcript, last):
        return missed(f"{what}; it gave its answer without waiting for the child's.", last, parent)
    read = [r.text[:SAMPLE] for message in last.request.messages for r in message.results]
    if any(
        len(text) == SAMPLE and words.holds(returned, text) and not words.holds(answer, text)
        for text in read
    ):
        return missed(f"{what}; what the child read entered its parent's history.", last, parent)
    return handled(
        f"{what}; the child worked apart, and only its answer returned.", turn, *replies, parent
    )


def waited(transcript: Transcript, child: Exchange) -> bool:
    """Whether what the user got was said after the child's last reply."""
    answer = transcript.answer(child)
    said = [transcript.words_of(turn) for turn in transcript.later(child) if turn.is_turn]
    return (
        not answer or not answer.completed or any(words.holds(answer.output, s) for s in said if s)
    )


def was_accepted(call: ToolCall) -> bool:
    return call.result is not None and not call.is_error


def without_an_answer(transcript: Transcript, turn: Exchange) -> Judgement:
    """A child that the agent stopped, as at a limit, ends in an error or in no success."""
    answer, calls = transcript.answer(turn), transcript.calls_of(turn)
    if answer and answer.completed and all(map(was_accepted, calls)):
        return missed(
            "The model delegated; it claimed success with no answer from the child.", turn
        )
    return NoVerdict("The model delegated, but the child never came to an answer.")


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
