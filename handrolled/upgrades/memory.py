"""multi_turn: start each prompt from the history that the last one left."""

from handrolled.loop import Loop


class Upgrade(Loop):
    def start(self, prompt: str) -> None:
        history = self.messages
        if history and history[-1]["role"] == "assistant":
            # The API refuses a blank reply, and a call that has no result.
            has_call = any(b.type == "tool_use" for b in history[-1]["content"])
            if has_call or not self.result.steps[-1].text.strip():
                history = history[:-1]
        super().start(prompt)
        self.messages = history + self.messages
