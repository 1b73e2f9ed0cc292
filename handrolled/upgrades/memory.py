"""multi_turn, interrupt: start each prompt from the history so far.

An interrupt needs nothing more, since Ctrl-C already ends a tool that runs.
"""

from handrolled.loop import Loop


class Upgrade(Loop):
    def start(self, prompt: str) -> None:
        history = self.messages
        if history and history[-1]["role"] == "assistant":
            # The API refuses a blank reply, and a call that has no result.
            blocks = [dict(block) for block in history[-1]["content"]]
            has_call = any(block["type"] == "tool_use" for block in blocks)
            if has_call or not any(b.get("text", "").strip() for b in blocks):
                history = history[:-1]
        super().start(prompt)
        self.messages = history + self.messages
