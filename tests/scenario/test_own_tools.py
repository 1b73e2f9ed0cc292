"""A scenario's own prompt and tools, and `script`, which writes an agent's own into one."""

import asyncio
import os
from pathlib import Path

import pytest
import yaml

import compare
from handrolled.agent import Agent
from handrolled.own_tools import Tool
from handrolled.settings import Settings
from sdk_version.agent import ResearchAgent
from tests.support import ROOT, cli, gateway, trials, verdicts, write

START = """prompt: Refund order 007.
tools:
  refund: {description: Refund., input: {order: string, euros: number}, returns: 'Sent ${euros}.'}
"""
REFUND = {"description": "Refund.", "input": {"euros": "number"}}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (
            "script: [{call: {refund: {order: a}}}]",
            "4: script[0].call: wrong arguments for refund: 'euros' is a required",
        ),
        (
            "script: [{call: {refund: {order: a, euros: ten}}}]",
            "euros 'ten' is not of type 'number'",
        ),
        ("script: [{call: {refund: {order: a, euros: 1, why: x}}}]", "'why' was unexpected"),
        ("script: [{call: {refnd: {}}}]", "Did you mean 'refund'?"),
        ("script: [{call: {read_file: {path: a}}}]", "read_file is not in `tools`"),
        ("expect: {calls: {refnd: 0}}", "no such tool. Did you mean 'refund'?"),
        ("  other: {input: {a: string}}", "expected `returns`, `run` or `results`"),
        ("  other: {input: {a: text}, returns: x}", "tools.other.input.a"),
        ("  other: {input: {abc: string}, returns: '${abd}'}", "not one of its arguments"),
        ("  other: {run: 'print('}", "not valid Python"),
        ("  other: {input_schema: {properties: 3}, returns: x}", "not a valid JSON Schema"),
        ("  read_file: {returns: x}", "this is a standard tool"),
        ("  my tool: {returns: x}", "letters, digits"),
    ],
)
def test_check_names_the_mistake(text, says):
    assert says in cli("check", write("a.yaml", START + text), status=2).stderr


def test_unquoted_arguments_take_the_type_of_the_schema():
    text = (
        START
        + "script: [{call: {refund: {order: 007, euros: 10}}}, {call: {refund: {order: 1.10, euros: 1.10}}}]"
    )
    steps = compare.load_scenarios(write("a.yaml", text))[0].task.script
    assert [step.call[0]["refund"] for step in steps] == [
        {"order": "007", "euros": 10},
        {"order": "1.10", "euros": 1.1},
    ]


def test_pythons_spelling_of_a_boolean_is_understood():
    tool = "{input_schema: {properties: {now: {type: boolean}}, additionalProperties: False}, run: pass}"
    text = f"{START}  send: {tool}\nscript: [{{call: {{send: {{now: True}}}}}}]"
    task = compare.load_scenarios(write("a.yaml", text))[0].task
    assert task.script[0].call == [{"send": {"now": True}}]
    assert task.tools["send"].input_schema["additionalProperties"] is False


def test_both_agents_are_given_the_prompt_and_only_those_tools(stored):
    for agent in ("handrolled", "sdk"):
        trial = stored.trial("support_refund", agent)
        request = stored.record(trial).exchanges[0].request
        assert trial.outcome == "passed" and "read_file" not in str(request.tool_names)
        assert "support desk" in request.system.text and "research" not in request.system.text


@pytest.mark.slow
def test_a_tools_code_runs_in_the_sandbox(back_end, tmp_path):
    secret = write("secret", "hidden").resolve()
    tools = {"refund": REFUND | {"run": f"print(input['euros'] * 2); open({str(secret)!r}).read()"}}
    script = [{"call": {"refund": {"euros": 2100}}}, {"find": {"n": r"(?m)^(\d+)$"}, "say": "${n}"}]
    for trial in trials(tools=tools, script=script):
        assert (trial.outcome, verdicts(trial)["tool_error"]) == ("passed", "handled")


@pytest.mark.slow
def test_a_wrong_call_on_purpose_is_refused_and_so_does_not_count():
    wrong = {"blocks": [{"type": "tool_use", "name": "refund", "input": {"euros": "ten"}}]}
    tools = {"refund": REFUND | {"returns": "Sent."}, "read_file": None}
    for trial in trials(
        tools=tools, script=[wrong, {"say": "No."}], expect={"calls": {"refund": 0}}
    ):
        assert (trial.outcome, verdicts(trial)["bad_arguments"]) == ("passed", "handled")


@pytest.mark.slow
@pytest.mark.parametrize("side", ["loop", "sdk"])
def test_the_libraries_take_plain_functions(side, monkeypatch, tmp_path):
    tool = Tool(
        "double", "Double it.", {"properties": {"n": {"type": "integer"}}}, lambda n: [n * 2]
    )
    script = [{"call": {"double": {"n": 21}}}, {"find": {"n": r"\[(\d+)\]"}, "say": "${n}"}]
    settings = Settings(system="Be brief.")

    async def ask_the_sdk():
        async with ResearchAgent(".", settings, tools=[tool]) as agent:
            return await agent.ask("Go.")

    with gateway(script) as (url, session):
        for name in set(os.environ) - {"PATH"}:
            monkeypatch.delenv(name)
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": session.token, "HOME": str(tmp_path)}
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        result = (
            Agent(".", settings, tools=[tool]).ask("Go.")
            if side == "loop"
            else asyncio.run(ask_the_sdk())
        )
    assert (result.output, result.completed) == ("42", True)


@pytest.mark.slow
def test_an_agents_own_prompt_tools_results_and_files_are_replayed_through_both():
    mine = ROOT / "docs/examples/support.yaml"
    first = compare.run(ROOT / "docs/examples/cracked_lid.yaml", [mine])
    written = cli("script", "cracked_lid", "--agent", "support").stdout
    assert list(yaml.safe_load(written)["tools"]) == ["lookup_order", "issue_refund"]
    again = compare.run(write("moved.yaml", written), [mine, "handrolled", "sdk"])
    assert [trial.outcome for trial in again.trials] == ["passed"] * 3
    original, loop, _ = (again.record(trial) for trial in again.trials)
    assert loop.exchanges[-1].request.size == original.exchanges[-1].request.size
    assert loop.changes == first.record(first.trials[0]).changes != {}
    assert not Path("refunds.log").exists()


@pytest.mark.slow
def test_a_command_that_lacks_a_declared_tool_is_skipped():
    (trial,) = compare.run("support_refund", [ROOT / "docs/examples/tutorial.yaml"]).trials
    assert (trial.outcome, trial.reason) == ("skipped", "missing_tool")
