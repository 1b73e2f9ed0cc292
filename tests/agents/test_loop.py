"""The loop and its upgrades, on fabricated responses. test_upgrades.py has them on the wire."""

import ast
import copy
import json
import sys
from types import SimpleNamespace

import pytest
from anthropic import AnthropicError
from anthropic.types import Message

from compare.agents.source import logic_lines
from handrolled.agent import loop_with
from handrolled.loop import Loop
from handrolled.result import Usage
from handrolled.settings import Settings
from tests.support import ROOT

TEXT = {"type": "text", "text": "So far."}
USE = {"type": "tool_use", "id": "a", "name": "read_file", "input": {"path": "x"}}


def reply(stop, *content):
    usage = {"input_tokens": 10, "output_tokens": 2, "cache_read_input_tokens": 5}
    return Message.construct(content=list(content), stop_reason=stop, usage=usage)


class Model:
    """Stands in for the client."""

    def __init__(self, *replies):
        self.replies, self.sent, self.messages = list(replies), [], self

    def create(self, messages, **options):
        self.sent.append(copy.deepcopy(messages))
        self.options = options
        if isinstance(answer := self.replies.pop(0), Exception):
            raise answer
        return answer


def run(model, *names, max_turns=5, execute=lambda name, _: (f"ran {name}", False)):
    workspace = SimpleNamespace(tools=[], execute=execute)
    return loop_with(names)(model, Settings(max_turns=max_turns), workspace).ask("Go.")


def test_the_loop_is_81_lines_and_none_is_golfed():
    source = (ROOT / "handrolled/loop.py").read_text()
    starts = [n.lineno for n in ast.walk(ast.parse(source)) if isinstance(n, ast.stmt)]
    assert logic_lines(source) == 81
    assert len(starts) == len(set(starts))
    assert max(map(len, source.splitlines())) <= 80


def test_the_four_steps_are_in_run_and_the_file_needs_only_anthropic():
    tree = ast.parse((ROOT / "handrolled/loop.py").read_text())
    imports = [n for n in ast.walk(tree) if isinstance(n, ast.Import | ast.ImportFrom)]
    packages = {(getattr(n, "module", None) or n.names[0].name).split(".")[0] for n in imports}
    assert packages - sys.stdlib_module_names == {"anthropic"}
    (run,) = [n for n in ast.walk(tree) if getattr(n, "name", "") == "run"]
    used = [node.attr for node in ast.walk(run) if isinstance(node, ast.Attribute)]
    assert "stop_reason" in used and used.count("append") == 2


def test_what_counts_as_a_line():
    assert logic_lines('"""A\nB"""\n\n# c\nimport x\n\ndef f():\n    "d"\n    return (\n 1)\n') == 4


def test_calls_are_answered_in_one_message_and_usage_adds_up():
    model = Model(reply("tool_use", USE, USE | {"id": "b"}), reply("end_turn", TEXT))
    result = run(model)
    assert (result.output, result.completed, result.reason) == ("So far.", True, None)
    assert [block["tool_use_id"] for block in model.sent[1][-1]["content"]] == ["a", "b"]
    assert result.usage == Usage(input=20, cache_read=10, output=4)


def test_the_turn_limit_returns_the_partial_answer_and_the_trace():
    model = Model(reply("tool_use", TEXT, USE), reply("tool_use", USE))
    result = run(model, max_turns=2)
    assert (result.output, result.completed, result.reason) == ("So far.", False, "max_turns")
    assert [step.tools[0].content for step in result.steps] == ["ran read_file"] * 2


@pytest.mark.parametrize(
    ("last", "reason"),
    [
        (reply("max_tokens", TEXT, USE), "truncated"),
        (reply("refusal", USE), "refused"),
        (reply("pause_turn", TEXT), "pause_turn"),
        (reply("model_context_window_exceeded", TEXT), "model_context_window_exceeded"),
        (reply("end_turn"), "empty"),
        (reply(None, TEXT), "api_error"),
        (AnthropicError("down"), "api_error"),
        (json.JSONDecodeError("cut", "{", 1), "api_error"),
        ("<html>not a message</html>", "api_error"),
    ],
)
def test_only_a_real_end_is_complete(last, reason):
    result = run(Model(reply("tool_use", TEXT, USE), last))
    assert (result.output, result.completed, result.reason) == ("So far.", False, reason)
    assert sum(len(step.tools) for step in result.steps) == 1


def test_a_tool_that_raises_is_reported_to_the_model():
    model = Model(reply("tool_use", USE), reply("end_turn", TEXT))
    assert run(model, execute=lambda *_: 1 / 0).completed
    sent = model.sent[1][-1]["content"][0]
    assert sent["is_error"] and "ZeroDivisionError" in sent["content"]


@pytest.mark.parametrize(
    ("name", "forever"),
    [
        ("nudge", reply("end_turn")),
        ("continuation", reply("max_tokens", TEXT)),
        ("cut_call", reply("max_tokens", USE)),
        ("pause", reply("pause_turn", TEXT)),
    ],
)
def test_upgrades_do_not_ask_for_ever(name, forever):
    model = Model(*(copy.deepcopy(forever) for _ in range(9)))
    assert not run(model, name).completed
    assert len(model.sent) == 6


@pytest.mark.parametrize("bug", [KeyError("x"), json.JSONDecodeError("bad", "", 0)])
@pytest.mark.parametrize("method", ["ask_model", "send", "run_tool"])
def test_a_bug_in_an_upgrade_is_raised_and_not_blamed_on_the_api(method, bug):
    def broken(*_, **__):
        raise bug

    with pytest.raises(type(bug)):
        run(Model(reply("tool_use", USE)), type("Upgrade", (Loop,), {method: broken}))


THINKING = {"type": "thinking", "thinking": "", "signature": "s"}
FULL = reply("model_context_window_exceeded")


@pytest.mark.parametrize(
    "summary",
    [
        reply("max_tokens", THINKING),
        reply("end_turn", THINKING),
        reply("max_tokens", TEXT),
        reply("refusal", TEXT),
    ],
)
def test_no_history_is_swapped_for_a_summary_that_is_not_whole(summary):
    model = Model(reply("tool_use", USE), FULL, summary, reply("end_turn", TEXT))
    result = run(model, "compact")
    assert not result.completed and "no summary came" in result.error
    assert (len(model.sent), model.options["max_tokens"]) == (3, 16_000)


def test_the_task_outlives_a_summary_that_omits_it():
    model = Model(reply("tool_use", USE), FULL, *[reply("end_turn", TEXT)] * 2)
    assert run(model, "compact").completed
    assert "The task:\nGo." in model.sent[-1][0]["content"]
