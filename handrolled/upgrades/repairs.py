"""The one loop that asks the model again. Other upgrades add rules to it.

A rule overrides `advice`. No two of ours fire on the same reply, so their
order does not matter.
"""

from itertools import takewhile

from anthropic.types import ContentBlock, Message

from handrolled.loop import Loop, Result, calls_in, text_of

MOST_REPAIRS = 5  # For one turn.
UNFINISHED = ("max_tokens", "pause_turn")


class Upgrade(Loop):
    earlier_text = ""  # The start of the answer, if that was cut or paused.
    whole_text = ""  # That start, and the latest reply's text.

    def advice(self, reply: Message) -> str | None:
        """What to tell the model. "" asks again in silence, None accepts."""
        return None

    def ask_model(self) -> Message:
        self.earlier_text = self.whole_text = ""
        for repairs in range(MOST_REPAIRS + 1):
            reply = super().ask_model()
            self.whole_text = self.earlier_text + text_of(reply)
            advice = self.advice(reply)
            if advice is None or repairs == MOST_REPAIRS:
                break
            if reply.stop_reason in UNFINISHED and not calls_in(reply):
                self.earlier_text = self.whole_text
            elif reply.stop_reason == "end_turn" and text_of(reply).strip():
                self.earlier_text = ""  # A whole answer was rejected.
            if kept := part_to_keep(reply):
                self.messages.append(dict(role="assistant", content=kept))
            if advice:
                self.messages.append(dict(role="user", content=advice))
        return reply

    def stop(self, reason: str | None, error: object = None) -> Result:
        if self.earlier_text:
            self.result.output = self.whole_text
        return super().stop(reason, error)


def part_to_keep(reply: Message) -> list[ContentBlock]:
    """The API refuses a call with no result, blank text, and thinking alone."""
    blocks = takewhile(lambda block: block.type != "tool_use", reply.content)
    kept = [b for b in blocks if b.type != "text" or b.text.strip()]
    return kept if any("thinking" not in b.type for b in kept) else []
