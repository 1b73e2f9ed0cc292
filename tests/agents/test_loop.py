"""The loop and its upgrades, on fabricated responses."""

import ast
import copy
from types import SimpleNamespace

import pytest
from anthropic.types import Message

from compare.agents.source import logic_lines
from handrolled import upgrades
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

    def create(self, messages, **_):
        self.sent.append(copy.deepcopy(messages))
        if isinstance(answer := self.replies.pop(0), Exception):
            raise answer
        return answer


def run(model, *names, max_turns=5, execute=lambda name, _: (f"ran {name}", False)):
    workspace = SimpleNamespace(tools=[], execute=execute)
    return upgrades.loop_with(names)(model, Settings(max_turns=max_turns), workspace).run("Go.")


def test_the_loop_is_81_lines_and_none_is_golfed():
    source = (ROOT / "handrolled/loop.py").read_text()
    starts = [n.lineno for n in ast.walk(ast.parse(source)) if isinstance(n, ast.stmt)]
    assert logic_lines(source) == 81
    assert len(starts) == len(set(starts))
    assert max(map(len, source.splitlines())) <= 80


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
        (RuntimeError("down"), "api_error"),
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
    ],
)
def test_upgrades_do_not_ask_for_ever(name, forever):
    model = Model(*(copy.deepcopy(forever) for _ in range(9)))
    assert not run(model, name).completed
    assert 2 <= len(model.sent) <= 4
