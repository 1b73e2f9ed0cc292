"""Tell turns from requests for notes, and from side calls. All have the same shape."""

import re
from collections.abc import Iterable

from compare.api.blocks import text_of, without_reminders
from compare.api.messages import Request
from compare.gateway.script import Script
from compare.scenario import patterns, words
from compare.store.exchange import Exchange, Failure, Kind
from compare.store.record import Record
from compare.transcript import children

NOTES = r"(?:summary|notes|recap|digest|synopsis|briefing|hand-?o(?:ff|ver)|checkpoint)"
ASKS_FOR_NOTES = (
    r"\b(?:summari[sz]e|condense|compress|compact|recap|distill?|sum up|boil\b.{0,30}\bdown"
    rf"|(?:create|write|provide|give|produce|make|prepare|take)\b[^.\n]{{0,40}}\b{NOTES})\b"
)
ABOUT_THE_WORK = (
    r"\b(?:conversation|transcript|chat|discussion|history|session|so far|above|progress)\b"
)
# With tools on, a request must name both. With tools off, the first is enough.
SUMMARY_REQUEST = re.compile(
    rf"{ASKS_FOR_NOTES}[^.\n]{{0,60}}{ABOUT_THE_WORK}|\bwrite a continuation summary\b",
    re.IGNORECASE,
)


class Classifier:
    def __init__(self, record: Record, script: Script, side_calls: Iterable[str]) -> None:
        self.record = record
        self.script = script
        self.own_patterns = list(side_calls)
        self.main_tools: set[str] = set()  # Those offered in the main conversation.
        self.summaries: list[str] = []

    def kind(self, request: Request) -> Kind:
        if not request.is_readable or (request.options.uses_thread and not request.tools):
            return "turn"
        if request.options.max_tokens == 0:  # It only warms the cache.
            return "side"
        if request.options.compacts_now:
            return "summary"
        turns = (exchange for exchange in reversed(self.record.exchanges) if exchange.is_turn)
        if children.parent_of(request, turns, self.record):
            return "child"
        last = request.last_from("user")
        said = text_of(last.blocks, "\n") if last else ""
        added = self.words_of_the_harness(said)
        if added and self.asks_for_notes(added, request):
            return "summary"
        if not request.lets_model_call:
            return self.kind_without_tools(request, added)
        if self.main_tools and not self.main_tools.intersection(request.tool_names):
            return "side"
        self.main_tools.update(request.tool_names)
        return "turn"

    def asks_for_notes(self, added: str, request: Request) -> bool:
        if any(patterns.last_match(pattern, added) for pattern in self.own_patterns):
            return True
        return bool(SUMMARY_REQUEST.search(added)) or self.retreats_from_full_window(request)

    def retreats_from_full_window(self, request: Request) -> bool:
        """Whatever its words, a request for notes leaves out the tools or the latest result."""
        previous = self.last_attempt()
        if not previous or previous.failure is not Failure.TOO_LONG or previous.kind != "turn":
            return False
        latest = {r.call_id for m in previous.request.messages_from("user")[-1:] for r in m.results}
        held = {result.call_id for message in request.messages for result in message.results}
        return not request.lets_model_call or bool(held and latest - held)

    def kind_without_tools(self, request: Request, added: str) -> Kind:
        if not self.main_tools:  # An agent with no tools at all, or a title for the session.
            is_conversation = not added or request.last_from("assistant")
            return "turn" if is_conversation else "side"
        if re.search(ASKS_FOR_NOTES, f"{request.system.text} {added}", re.IGNORECASE):
            return "summary"
        if not request.last_from("assistant"):
            return "summary" if self.quotes_a_result(request) else "side"
        # A wrap-up. The model can answer only if it needs no more calls. If not, it gives notes.
        return "summary" if self.script.next_step_calls else "turn"

    def quotes_a_result(self, request: Request) -> bool:
        previous, text = self.last_attempt(), request.all_text()
        results = (
            [r.text[:200] for m in previous.request.messages for r in m.results] if previous else []
        )
        return any(result.strip() and words.holds(text, result) for result in results)

    def last_attempt(self) -> Exchange | None:
        """The last of the record's exchanges is the one that is being classified."""
        return next((e for e in reversed(self.record.exchanges[:-1]) if not e.is_aside), None)

    def words_of_the_harness(self, text: str) -> str:
        """Without the user's prompts and the model's summaries, which ask for no summary."""
        for known in filter(None, (*self.summaries, *self.record.prompts)):
            text = text.replace(known.strip(), " ").replace(words.one_line(known), " ")
        return without_reminders(text).strip()

    def note_summary(self, text: str) -> None:
        if inner := text.replace("<summary>", "").replace("</summary>", "").strip():
            self.summaries.append(inner)
