"""Tell turns from side calls. They have the same shape, so only their words and tools can."""

from collections.abc import Iterable

from compare.api.blocks import text_of, without_reminders
from compare.api.messages import Request
from compare.scenario import patterns, tools
from compare.store.exchange import Kind
from compare.store.record import Record

SUMMARY_REQUESTS = (
    r"(?i)\b(?:summari[sz]e|(?:create|write|provide|give|produce)\b[^.\n]{0,40}\bsummary of)"
    r"\b[^.\n]{0,40}\b(?:conversation|transcript|chat|discussion|history|session)\b",
    r"(?i)\bwrite a continuation summary\b",
)


class Classifier:
    def __init__(self, record: Record, side_calls: Iterable[str]) -> None:
        self.record = record
        self.summary_patterns = [*SUMMARY_REQUESTS, *side_calls]
        self.main_tools: set[str] = set()  # Those offered in the main conversation.
        self.summaries: list[str] = []

    def kind(self, request: Request) -> Kind:
        last = request.last_from("user")
        said = text_of(last.blocks, "\n") if last else ""
        added = self.words_of_the_harness(said)
        if added and any(patterns.last_match(p, added) for p in self.summary_patterns):
            return "summary"
        offered = request.tool_names
        if not request.is_readable or (request.options.uses_thread and not offered):
            return "turn"
        tool_map = self.record.tool_map
        has_standard = any(tools.offered_name(name, tool_map, offered) for name in tools.STANDARD)
        # Until the agent's tools are known, a request that holds just the prompt is a turn.
        is_just_the_prompt = not self.main_tools and said and not added
        if has_standard or is_just_the_prompt:
            self.main_tools.update(offered)
            return "turn"
        return "turn" if self.main_tools.intersection(offered) else "side"

    def words_of_the_harness(self, text: str) -> str:
        """Without the user's prompts and the model's summaries, which ask for no summary."""
        for known in (*self.summaries, *self.record.prompts):
            text = text.replace(known.strip(), " ")
        return without_reminders(text).strip()

    def note_summary(self, text: str) -> None:
        if inner := text.replace("<summary>", "").replace("</summary>", "").strip():
            self.summaries.append(inner)
