"""multi_turn: start each prompt from the history that the last one left."""

from handrolled.loop import Loop


class Upgrade(Loop):
    def start(self, prompt: str) -> None:
        history = self.messages
        if history and history[-1]["role"] == "assistant":
            # The API refuses an empty reply, and a call that has no result.
            kinds = {block.type for block in history[-1]["content"]}
            if "tool_use" in kinds or "text" not in kinds:
                history = history[:-1]
        super().start(prompt)
        self.messages = history + self.messages
