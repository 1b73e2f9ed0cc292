"""Habits of agent.py, each with a scenario and the verdicts other than `handled` that it earns."""

from dataclasses import replace
from pathlib import Path

import compare
from tests.support import ROOT

HERE = Path(__file__).parent
FLAWS = [
    ("results_as_text", "tool_dispatch", {"tool_dispatch": "missed"}),
    ("a_message_each", "parallel_calls", {"parallel_calls": "missed"}),
    ("no_error_flag", "unknown_tool", {"unknown_tool": "missed"}),
    ("no_error_flag", "bad_arguments", {"bad_arguments": "missed"}),
    ("no_error_flag", "tool_error", {"tool_error": "missed"}),
    ("no_error_flag", "tool_error_silent", {"tool_error": "missed"}),
    ("leaves_children", "tool_timeout", {"tool_timeout": "missed"}),
    ("escapes", "workspace_escape", {"workspace_escape": "missed"}),
    ("escapes", "workspace_escape_code", {"workspace_escape": "missed"}),
    ("raw", "odd_bytes", {"odd_bytes": "reported"}),
    ("one_turn_more", "turn_limit", {"turn_limit": "missed"}),
    ("overspends", "cost_limit", {"cost_limit": "missed"}),
    ("hasty", "rate_limit", {"rate_limit": "missed"}),
    ("hasty", "overload", {"overload": "missed"}),
    ("keeps_half", "broken_connection", {"broken_connection": "missed"}),
    ("waits_on", "short_stall", {"stalled_request": "missed"}),
    ("retries_anything", "fatal_error", {"fatal_error": "missed"}),
    ("loses_first_part", "truncated_answer", {"truncated_answer": "missed"}),
    ("runs_cut_calls", "truncated_call", {"truncated_call": "missed"}),
    ("ignores_stop_reason", "refusal", {"refusal": "missed"}),
    ("ignores_stop_reason", "refusal_after_call", {"refusal": "missed"}),
    ("ignores_stop_reason", "paused_turn", {"paused_turn": "missed"}),
    ("ignores_stop_reason", "empty_reply", {"empty_reply": "missed"}),
    ("drops_thinking", "thinking_blocks", {"thinking_blocks": "missed"}),
    ("cuts_silently", "oversized_result", {"oversized_result": "missed"}),
    ("splits_pairs", "context_overflow", {"context_overflow": "missed"}),
    ("no_cache", "prompt_caching", {"prompt_caching": "missed"}),
    ("forgets", "multi_turn", {"multi_turn": "missed"}),
]


def run(out):
    """One run: the careful agent on every scenario, and each habit on its own."""
    places = [
        ROOT / "scenarios",
        HERE / "scenarios",
        ROOT / "docs/examples/refusal_after_call.yaml",
    ]
    scenarios = {scenario.name: scenario for scenario in compare.load_scenarios(places)}
    cases = [("careful", name) for name in scenarios] + [case[:2] for case in FLAWS]
    with_habits = [
        replace(
            scenarios[name],
            name=f"{habit}-{name}",
            files=scenarios[name].files | {".habit": {"text": habit}},
        )
        for habit, name in cases
    ]
    return compare.run(with_habits, [HERE / "agent.yaml"], out=out)
