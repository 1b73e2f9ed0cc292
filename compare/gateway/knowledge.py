"""What the scripted model knows: only what a request tells it."""

import regex

from compare.api.blocks import Image
from compare.api.messages import Request
from compare.scenario import patterns, words
from compare.scenario.format import Step
from compare.store.record import Record


class Knowledge:
    def __init__(self, record: Record, steps: list[Step]) -> None:
        self.record = record
        self.steps = steps
        # Where a probe stood in for reading a file: the file's text, by the call's id.
        self.read_by_probe: dict[str, str] = {}

    def sources(self, request: Request) -> list[str]:
        """A file that a probe stood in for is known once the probe's result is back."""
        results = [result for message in request.messages for result in message.results]
        answered = {result.call_id for result in results if not result.is_error}
        # No summary could keep the facts of a long file, which were never really in a result.
        knows_all = self.record.is_scaled or (not results and request.last_from("assistant"))
        read = [text for id, text in self.read_by_probe.items() if id in answered or knows_all]
        # Of a picture, it sees only that it is there, and its size: [image: 2000x67, …].
        seen = [b.content for result in results for b in result.blocks if isinstance(b, Image)]
        return self.reports(request) + request.sources() + read + seen

    def reports(self, request: Request) -> list[str]:
        """A subagent in the background reports in a note from the harness, and not in a result."""
        return [text for text in self.childrens_words() if text in request.all_text()]

    def heard_from_child(self, request: Request) -> bool:
        """Whether the request holds a subagent's last words, or ends on an error."""
        told = "\n".join([request.all_text(), *request.sources()])
        failed = any(r.is_error for m in request.messages_from("user")[-1:] for r in m.results)
        return failed or any(text in told for text in self.childrens_words()[-1:])

    def childrens_words(self) -> list[str]:
        replies = [e.response for e in self.record.exchanges if e.kind == "child"]
        return [reply.text for reply in replies if reply.text and not reply.calls]

    def holds_task(self, request: Request, prompt: int) -> bool:
        return words.holds(request.all_text(), self.record.prompts[prompt - 1])

    def facts(self, find: dict[str, str], request: Request) -> dict[str, str]:
        sources, facts = self.sources(request), {}
        for name, pattern in find.items():
            if found := last_match(pattern, sources):
                facts[name] = (found[1] or "") if found.re.groups else found[0]
        return facts

    def notes(self, request: Request) -> str:
        """An ideal summary: exactly what later steps need, of what this request still holds."""
        sources, text = self.sources(request), request.all_text()
        prompts = [prompt for prompt in self.record.prompts if words.holds(text, prompt)]
        steps = [inner for step in self.steps for inner in step.with_alternatives()]
        wanted = dict.fromkeys(pattern for step in steps for pattern in step.find.values())
        facts = [found[0] for pattern in wanted if (found := last_match(pattern, sources))]
        lines = ["<summary>", "(An ideal summary, scripted.)", *prompts, *facts, "</summary>"]
        return "\n".join(lines)


def last_match(pattern: str, sources: list[str]) -> "regex.Match[str] | None":
    for text in reversed(sources):
        # A model can read the escapes in a result that is JSON.
        for form in [text, words.unescaped(text)] if "\\u" in text else [text]:
            if found := patterns.last_match(pattern, form):
                return found
    return None
