"""Tell a subagent's requests from its parent's, by what they hold."""

from compare.api.blocks import text_of
from compare.api.messages import Request
from compare.scenario import tools, words
from compare.store.record import Record


def task_of(request: Request, record: Record) -> str | None:
    """If the user's words in this request are an argument of the parent's open call: those."""
    parent = next((e for e in reversed(record.exchanges) if e.is_turn), None)
    if not parent or not (calls := parent.response.calls):
        return None
    sent_back = {call.id for message in request.messages for call in message.calls}
    if any(call.id in sent_back for call in calls):
        return None
    said = "\n".join(text_of(message.blocks, "\n") for message in request.messages_from("user"))
    is_fresh = not words.holds(said, record.prompts[parent.prompt - 1])
    for call, made in zip(calls, record.standard_calls(parent), strict=True):
        candidates = [made.input.get("task")] if made.name == tools.DELEGATE else []
        if is_fresh and made.name not in tools.MAPPABLE:
            candidates = [v for v in call.arguments.values() if len(str(v)) >= tools.SHORTEST_TASK]
        for task in candidates:
            if isinstance(task, str) and task.strip() and words.holds(said, task):
                return task
    return None
