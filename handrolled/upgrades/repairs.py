"""The one loop that asks the model again. Other upgrades add rules to it.

A rule overrides `advice`. No two rules fire on the same reply, so their order
does not matter.
"""

from itertools import takewhile

from anthropic.types import ContentBlock, Message

from handrolled.loop import Loop, Result, text_of

MOST_REPAIRS = 5  # For one turn.


class Upgrade(Loop):
    cut_text = ""  # The start of the answer, if that was cut off.
    whole_text = ""  # That start, and the latest reply's text.

    def advice(self, reply: Message) -> str | None:
        """What to tell the model, or None if the reply can stand."""
        return None

    def ask_model(self) -> Message:
        self.cut_text = self.whole_text = ""
        for repairs in range(MOST_REPAIRS + 1):
            reply = super().ask_model()
            # A model that is told to go on may start again instead.
            more = text_of(reply).removeprefix(self.cut_text)
            self.whole_text = self.cut_text + more
            advice = self.advice(reply)
            if advice is None or repairs == MOST_REPAIRS:
                break
            if kept := part_to_keep(reply):
                self.messages.append(dict(role="assistant", content=kept))
            if advice:
                self.messages.append(dict(role="user", content=advice))
        return reply

    def stop(self, reason: str | None, error: object = None) -> Result:
        if self.cut_text:
            self.result.output = self.whole_text
        return super().stop(reason, error)


def part_to_keep(reply: Message) -> list[ContentBlock]:
    """The API refuses a call with no result, blank text, and thinking alone."""
    blocks = takewhile(lambda block: block.type != "tool_use", reply.content)
    kept = [b for b in blocks if b.type != "text" or b.text.strip()]
    return kept if any("thinking" not in b.type for b in kept) else []
