"""Tell turns from side calls. They have the same shape, so only their words and tools can."""

from collections.abc import Iterable

from compare import patterns, toolmap, wire
from compare.record import Kind
from compare.wire import Json

SUMMARY_REQUESTS = (
    r"(?i)\b(?:summari[sz]e|(?:create|write|provide|give|produce)\b[^.\n]{0,40}\bsummary of)"
    r"\b[^.\n]{0,40}\b(?:conversation|transcript|chat|discussion|history|session)\b",
    r"(?i)\bwrite a continuation summary\b",
)


class Classifier:
    def __init__(self, prompts: list[str], tool_map: Json, side_calls: Iterable[str]) -> None:
        self.prompts, self.tool_map = prompts, tool_map
        self.patterns = [*SUMMARY_REQUESTS, *side_calls]
        self.tools: set[str] = set()
        self.summaries: list[str] = []  # What the model has written, which asks for nothing.

    def kind(self, body: Json) -> Kind:
        last = wire.text(next(reversed(wire.messages(body, "user")), None), "\n")
        own = last
        for known in (*self.summaries, *self.prompts):
            own = own.replace(known.strip(), " ")
        own = wire.REMINDER.sub("", own).strip()
        if own and any(patterns.last_match(pattern, own) for pattern in self.patterns):
            return "summary"
        offered = wire.tools(body)
        if not body or ("thread" in body and not offered):
            return "turn"
        standard = any(toolmap.offered_name(n, self.tool_map, offered) for n in toolmap.STANDARD)
        # Until the agent's tools are known, a request that holds just the prompt is a turn.
        if standard or (not self.tools and last and not own):
            self.tools |= offered.keys()
            return "turn"
        return "turn" if self.tools & offered.keys() else "side"

    def note_summary(self, text: str) -> None:
        if inner := text.replace("<summary>", "").replace("</summary>", "").strip():
            self.summaries.append(inner)
