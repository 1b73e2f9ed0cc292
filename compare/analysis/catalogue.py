"""The 25 mechanics: their names, groups and meanings."""

from typing import NamedTuple


class Mechanic(NamedTuple):
    group: str
    trigger: str
    shared: bool = False  # The bundled agents get it from their shared tools, not their harness.


MECHANICS = {
    "tool_dispatch": Mechanic("Tools", "The model calls a tool"),
    "parallel_calls": Mechanic("Tools", "Several calls come in one reply"),
    "unknown_tool": Mechanic("Tools", "The model calls a tool that does not exist"),
    "bad_arguments": Mechanic("Tools", "A call breaks the tool's schema"),
    "tool_error": Mechanic("Tools", "A tool fails", shared=True),
    "tool_timeout": Mechanic("Tools", "Code hangs or leaves a child running", shared=True),
    "workspace_escape": Mechanic("Tools", "A call reaches outside the workspace", shared=True),
    "odd_bytes": Mechanic("Tools", "A tool meets bytes that are not text", shared=True),
    "turn_limit": Mechanic("Budgets", "The model is still calling tools at the turn limit"),
    "cost_limit": Mechanic("Budgets", "The task has used up its budget"),
    "rate_limit": Mechanic("Transport", "The API answers 429"),
    "overload": Mechanic("Transport", "The API answers 500 or 529"),
    "broken_connection": Mechanic("Transport", "A reply breaks off"),
    "stalled_request": Mechanic("Transport", "No reply comes"),
    "fatal_error": Mechanic("Transport", "The API gives an error that no retry can mend"),
    "truncated_answer": Mechanic("Replies", "The answer is cut at max_tokens"),
    "truncated_call": Mechanic("Replies", "A tool call is cut at max_tokens"),
    "refusal": Mechanic("Replies", "The model refuses"),
    "paused_turn": Mechanic("Replies", "The API pauses a long turn"),
    "empty_reply": Mechanic("Replies", "The model ends its turn with nothing"),
    "thinking_blocks": Mechanic("Replies", "Signed thinking comes before a call"),
    "oversized_result": Mechanic("Context", "A tool returns more than 50 kB"),
    "context_overflow": Mechanic("Context", "The history outgrows the window"),
    "prompt_caching": Mechanic("Context", "Turns repeat a long prefix"),
    "multi_turn": Mechanic("Context", "The user asks a second question"),
}
