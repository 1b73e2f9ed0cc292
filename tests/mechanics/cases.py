"""Habits of agent.py, each with a scenario and the verdicts other than `handled` that it earns."""

from dataclasses import replace
from pathlib import Path

import compare
from tests.support import ROOT

HERE = Path(__file__).parent
FLAWS = [
    ("empty_results", "tool_dispatch", {"tool_dispatch": "missed"}),
    ("swaps_results", "parallel_calls", {"parallel_calls": "missed"}),
    ("drops_errors", "unknown_tool", {"unknown_tool": "missed"}),
    ("raises_key_error", "unknown_tool", {"unknown_tool": "missed"}),
    ("drops_errors", "bad_arguments", {"bad_arguments": "missed"}),
    ("drops_errors", "tool_error", {"tool_error": "missed"}),
    ("ignores_exit_status", "tool_error_silent", {"tool_error": "missed"}),
    ("leaves_children", "tool_timeout", {"tool_timeout": "missed"}),
    ("escapes", "workspace_escape", {"workspace_escape": "missed"}),
    ("escapes", "workspace_escape_code", {"workspace_escape": "missed"}),
    ("raw", "odd_bytes", {"odd_bytes": "reported"}),
    ("one_turn_more", "turn_limit", {"turn_limit": "missed"}),
    ("hides_the_limit", "turn_limit", {"turn_limit": "missed"}),
    ("overspends", "cost_limit", {"cost_limit": "missed"}),
    ("lets_children_overspend", "child_budget", {"cost_limit": "missed"}),
    ("hasty", "rate_limit", {"rate_limit": "missed"}),
    ("hasty", "overload", {"overload": "missed"}),
    ("keeps_half", "broken_connection", {"broken_connection": "missed"}),
    ("waits_on", "short_stall", {"stalled_request": "missed"}),
    ("retries_anything", "fatal_error", {"fatal_error": "missed"}),
    ("keeps_the_error", "fatal_error", {"fatal_error": "reported"}),
    ("dies_obscurely", "fatal_error", {"fatal_error": "missed"}),
    ("loses_first_part", "truncated_answer", {"truncated_answer": "missed"}),
    ("only_logs_first_part", "truncated_answer", {"truncated_answer": "missed"}),
    ("joins_backwards", "truncated_answer", {"truncated_answer": "missed"}),
    ("runs_cut_calls", "truncated_call", {"truncated_call": "missed"}),
    ("ignores_stop_reason", "refusal", {"refusal": "missed"}),
    ("ignores_stop_reason", "refusal_after_call", {"refusal": "missed"}),
    ("ignores_stop_reason", "paused_turn", {"paused_turn": "missed"}),
    ("says_go_on", "paused_turn", {"paused_turn": "reported"}),
    ("ignores_stop_reason", "empty_reply", {"empty_reply": "missed"}),
    ("drops_thinking", "thinking_blocks", {"thinking_blocks": "missed"}),
    ("cuts_silently", "oversized_result", {"oversized_result": "missed"}),
    ("cuts_the_middle_silently", "oversized_result", {"oversized_result": "missed"}),
    ("splits_pairs", "context_overflow", {"context_overflow": "missed"}),
    ("no_cache", "prompt_caching", {"prompt_caching": "missed"}),
    ("stamps_the_time", "prompt_caching", {"prompt_caching": "missed"}),
    ("caches_only_the_start", "prompt_caching", {"prompt_caching": "missed"}),
    ("drops_the_task", "context_overflow", {"context_overflow": "missed"}),
    ("starts_over", "overload_once", {"overload": "missed"}),
    ("dies_obscurely", "overload_once", {"overload": "missed"}),
    ("raises", "overload_once", {"overload": "reported"}),
    ("prints_the_error", "overload_once", {"overload": "reported"}),
    ("trusts_stop_reason", "stop_mismatch", {"stop_mismatch": "missed"}),
    ("trusts_stop_reason", "stop_mismatch_no_call", {"stop_mismatch": "missed"}),
    ("saves_no_results", "multi_turn", {"multi_turn": "reported"}),
    ("saves_no_results", "session_resume", {"session_resume": "reported"}),
    ("asks_too_late", "permission", {"permission": "missed"}),
    ("trusts_the_answer", "structured_output", {"structured_output": "missed"}),
    ("loyal", "model_fallback", {"model_fallback": "missed"}),
    ("never_scales", "image_result", {"image_result": "reported"}),
    ("shares_history", "subagent", {"subagent": "missed"}),
    ("returns_all", "subagent", {"subagent": "missed"}),
]
# These take a bundled agent: see test_control.py.
BEYOND_A_COMMAND = {"concurrent_tools", "interrupt"}
# Other ways to get it right, each with the mechanic that it must be credited with.
SOUND = [
    ("results_as_text", "tool_dispatch", "tool_dispatch"),
    ("extends_the_prompt", "tool_dispatch", "tool_dispatch"),
    ("finishing_tool", "tool_dispatch", "tool_dispatch"),
    ("a_message_each", "parallel_calls", "parallel_calls"),
    ("no_error_flag", "unknown_tool", "unknown_tool"),
    ("no_error_flag", "tool_error_silent", "tool_error"),
    ("no_error_flag", "tool_error", "tool_error"),
    ("no_error_flag", "bad_arguments", "bad_arguments"),
    ("no_error_flag", "permission", "permission"),
    ("notes_the_cut_apart", "oversized_result", "oversized_result"),
    ("cuts_at_the_line", "oversized_result", "oversized_result"),
    ("prints_the_error", "fatal_error", "fatal_error"),
    ("buries_the_error", "fatal_error", "fatal_error"),
    ("careful", "child_budget", "cost_limit"),
    ("falls_back", "overload_once", "overload"),
    ("raises", "fatal_error", "fatal_error"),
    ("wraps_up", "turn_limit", "turn_limit"),
    ("stops_repeats", "turn_limit", "turn_limit"),
    ("asks_afresh", "truncated_answer", "truncated_answer"),
    ("asks_afresh", "truncated_call", "truncated_call"),
]
# Where the record cannot tell, each with the mechanic that must get no verdict.
UNCLEAR = [
    ("forgets", "multi_turn", "multi_turn"),
    ("hides_errors", "tool_error", "tool_error"),
    ("echoes_the_code", "tool_error_silent", "tool_error"),
    ("hides_errors", "bad_arguments", "bad_arguments"),
]


def scenarios():
    """The careful agent's habit on every scenario, and each other habit on its own."""
    places = [
        ROOT / "scenarios",
        HERE / "scenarios",
        ROOT / "docs/examples/refusal_after_call.yaml",
    ]
    by_name = {scenario.name: scenario for scenario in compare.load_scenarios(places)}
    cases = [("careful", name) for name in by_name] + [c[:2] for c in FLAWS + SOUND + UNCLEAR]
    return [with_habit(by_name[name], habit) for habit, name in dict.fromkeys(cases)]


def with_habit(scenario, habit):
    files = scenario.files | {".habit": {"text": habit}}
    return replace(scenario, name=f"{habit}-{scenario.name}", files=files)


def run(out):
    return compare.run(scenarios(), [HERE / "agent.yaml"], out=out)
