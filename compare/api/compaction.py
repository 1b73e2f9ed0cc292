"""Server-side compaction, as the `anthropic` package's types describe it.

Past its trigger, the API opens its reply with a `compaction` block that holds a summary. Once that
block is sent back, the model reads the summary in place of all that came before it.
"""

from compare.api.messages import Compacting, Request
from compare.api.raw import Json, as_object, objects

EDIT = "compact_20260112"
USUAL_TRIGGER = 150_000


def edits_in(body: Json) -> list[Json]:
    return objects(as_object(body.get("context_management")).get("edits"))


def clears_history(body: Json) -> bool:
    """Whether it asks for any other edit. The SDK's asks to keep all thinking, and so is none."""
    others = [edit for edit in edits_in(body) if edit.get("type") != EDIT]
    return any(edit.get("keep") not in ("all", {"type": "all"}) for edit in others)


def asked_for(body: Json) -> Compacting | None:
    if body.get("compaction"):
        return Compacting(trigger=0, then_stops=True)
    for edit in edits_in(body):
        if edit.get("type") == EDIT:
            value = as_object(edit.get("trigger")).get("value")
            trigger = value if isinstance(value, int) else USUAL_TRIGGER
            return Compacting(trigger, bool(edit.get("pause_after_compaction")))
    return None


def is_due(request: Request, window: int | None) -> bool:
    """A scenario's small `window` stands for the model's real one. So a trigger that would fire
    before the real window fills also fires before that one does."""
    asked, real_window = request.options.compaction, request.facts.window
    if not asked or request.options.resume_token or request.size > real_window:
        return False
    if window and asked.trigger < real_window:
        return request.size > min(asked.trigger, window)
    return request.size > asked.trigger


def is_summary(block: Json) -> bool:
    """The API ignores a block with no content, which it sends if no summary came."""
    return block.get("type") == "compaction" and bool(block.get("content"))


def as_read(messages: list[Json]) -> list[Json]:
    """The history that the model reads: the last summary, as the user's, and what follows it."""
    for n in reversed(range(len(messages))):
        blocks = objects(messages[n].get("content"))
        if places := [m for m, block in enumerate(blocks) if is_summary(block)]:
            summary, *rest = blocks[places[-1] :]
            text = {"type": "text", "text": summary["content"]}
            text["cache_control"] = summary.get("cache_control")
            remainder = [messages[n] | {"content": rest}] if rest else []
            return [{"role": "user", "content": [text]}, *remainder, *messages[n + 1 :]]
    return messages
