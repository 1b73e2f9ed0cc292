"""Tell a subagent's requests from its parent's, by what they hold."""

from collections.abc import Iterable

from compare.api.blocks import text_of
from compare.api.messages import Request
from compare.scenario import tools, words
from compare.store.exchange import Exchange
from compare.store.record import Record


def parent_of(request: Request, earlier: Iterable[Exchange], record: Record) -> Exchange | None:
    """The turn whose call gave this request its task. `earlier` has turns, the latest first.

    A subagent that works in the background can outlast the turn that started it.
    """
    sent_back = {call.id for message in request.messages for call in message.calls}
    said = "\n".join(text_of(message.blocks, "\n") for message in request.messages_from("user"))
    for age, turn in enumerate(earlier):
        if any(call.id in sent_back for call in turn.response.calls):
            return None
        if age and any(words.holds(said, prompt) for prompt in record.prompts):
            return None
        is_fresh = not age and not words.holds(said, record.prompts[turn.prompt - 1])
        if any(words.holds(said, task) for task in tasks_in(turn, record, from_any_tool=is_fresh)):
            return turn
    return None


def tasks_in(turn: Exchange, record: Record, from_any_tool: bool) -> list[str]:
    """The task of each `delegate` call or, `from_any_tool`, any long argument of an unknown one."""
    found = []
    for call, made in zip(turn.response.calls, record.standard_calls(turn), strict=True):
        if made.name == tools.DELEGATE:
            found.append(made.input.get("task"))
        elif from_any_tool and made.name not in tools.MAPPABLE:
            found += [v for v in call.arguments.values() if len(str(v)) >= tools.SHORTEST_TASK]
    return [task for task in found if isinstance(task, str) and task.strip()]
