"""context_overflow (one setting): have the API summarise a long history.

It is a beta, and stands in for `compact`. The summary opens a reply, which the
loop sends back like any other. The API then drops all that came before it.
"""

from handrolled.loop import Loop

BETA = "compact-2026-01-12"


class Upgrade(Loop):
    def start(self, prompt: str) -> None:
        edit = {"type": "compact_20260112"}  # By default, past 150,000 tokens.
        self.request["context_management"] = {"edits": [edit]}
        self.request["betas"] = sorted({*self.request.get("betas", []), BETA})
        super().start(prompt)
