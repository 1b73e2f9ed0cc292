"""context_overflow (one setting): have the API summarise a long history.

It is a beta, and stands in for `compact`. The summary opens a reply, which the
loop sends back like any other. The API then drops all that came before it.
"""

from typing import Any

from anthropic.types import Message

from handrolled.loop import Loop

EDIT = {"type": "compact_20260112"}  # By default, past 150,000 tokens.


class Upgrade(Loop):
    def send(self, messages: list[Any], **options: Any) -> Message:
        request = self.request | options
        edits = request.get("context_management", {}).get("edits", [])
        options["context_management"] = {"edits": [*edits, EDIT]}
        options["betas"] = [*request.get("betas", []), "compact-2026-01-12"]
        return super().send(messages, **options)
