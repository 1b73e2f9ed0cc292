"""The control trial, probes and slow starts: what must not be held against someone's own agent."""

import sys
from pathlib import Path

import pytest

import compare
from compare.runner import watch
from tests.support import ASK, READ, cli, script_agent, trials, verdicts, write

pytestmark = pytest.mark.slow

THREE = ["tool_dispatch", "unknown_tool", "overload_once"]
ONE_TOOL = """
import json, os, subprocess, sys, urllib.request
messages = [{"role": "user", "content": sys.argv[1]}]
tools = [{"name": "sh", "input_schema": {"type": "object", "required": ["line"]}}]
while True:
    body = {"model": "claude-sonnet-4-6", "max_tokens": 99, "tools": tools, "messages": messages}
    url, key = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", os.environ["ANTHROPIC_API_KEY"]
    request = urllib.request.Request(url, json.dumps(body).encode(), {"x-api-key": key})
    content = json.load(urllib.request.urlopen(request))["content"]
    output = subprocess.getoutput(content[-1]["input"]["line"])
    if output.startswith("DONE "):
        sys.exit(print(output[5:]))
    result = {"type": "tool_result", "tool_use_id": content[-1]["id"], "content": output}
    messages += [{"role": "assistant", "content": content}, {"role": "user", "content": [result]}]
"""
READS = {"read_file": {"name": "sh", "input": {"line": "cat ${path}"}}}
ENDS = {"name": "sh", "input": {"line": "echo 'DONE ${answer}'"}}


def helpdesk(order="1001", **env):
    agent = {
        "command": [sys.executable, str(Path(__file__).with_name("helpdesk.py")), "${prompt}"],
        "env": {"MODEL_ID": "${model}", "BUDGET_USD": "${cost_usd}", **env},
        "stopped_codes": [4],
        "probe": {"lookup_order": {"order_id": order}},
        "large_probe": {"dump_orders": {"month": "May"}},
    }
    return write("desk.yaml", agent)


def test_a_finishing_tool_can_also_be_the_working_tool():
    (trial,) = trials(script_agent(ONE_TOOL, tools=READS, finish=ENDS))
    assert (trial.outcome, trial.tool_calls, trial.control) == ("passed", 1, "")
    assert verdicts(trial) == {"tool_dispatch": "handled"}


def test_an_exit_status_counts_although_every_result_has_one():
    run = 'subprocess.getoutput(content[-1]["input"]["line"])'
    code = ONE_TOOL.replace('"content": output', '"content": f"{output}\\nexit code {status}"')
    code = code.replace(f"output = {run}", f"status, output = {run.replace('get', 'getstatus', 1)}")
    python = {"run_python": {"name": "sh", "input": {"line": "python3 -c '${code}'"}}}
    agent = script_agent(code, tools=READS | python, finish=ENDS)
    (trial,) = compare.run("tool_error_silent", agent).trials
    assert verdicts(trial)["tool_error"] == "handled"


def test_a_log_of_every_request_does_not_pass_on_an_error():
    send = ASK.splitlines()[-1]
    logs = f"try: line = {send}\nexcept OSError as error: line = error\n"
    code = ASK.replace(send, logs) + "print('POST', line.status, line.reason, file=sys.stderr)"
    (trial,) = trials(script_agent(code), script=[{"faults": {"status": 401}, "say": "4200"}])
    assert verdicts(trial) == {"fatal_error": "missed"}


def test_the_model_reads_a_result_whose_letters_are_escaped():
    code = ONE_TOOL.replace('"content": output', '"content": json.dumps(output)')
    script = [READ, {"find": {"n": r"стоил (\d+)"}, "say": "${n}"}]
    agent = script_agent(code, tools=READS, finish=ENDS)
    (trial,) = trials(agent, files={"notes.md": "Проект стоил 4200"}, script=script)
    assert (trial.outcome, verdicts(trial)) == ("passed", {"tool_dispatch": "handled"})


@pytest.mark.parametrize(
    ("code", "keys", "says"),
    [
        (ONE_TOOL.replace("99", "10**7"), {"tools": READS}, "The API refused its request 1"),
        (ONE_TOOL.replace('["line"])', '["cmd"])'), {"tools": READS}, "no result went back"),
        (
            ONE_TOOL,
            {"tools": {"read_file": {"name": "sh", "input": {"line": "cat /${path}"}}}},
            "not what the file holds",
        ),
        (ONE_TOOL, {"tools": READS}, "answer did not come back"),
    ],
    ids=["request", "crash in the call", "mapped wrongly", "no finish"],
)
def test_an_agent_that_fails_its_control_gets_the_step_and_no_matrix(code, keys, says):
    ran = cli("run", *THREE, "--agents", script_agent(code, **keys), status=2)
    assert says in ran.stderr and not ran.stdout


def test_a_probe_that_fails_is_named_in_a_run_of_any_size():
    agent = helpdesk(order="example")
    assert "Give `probe` a call" in cli("run", *THREE, "--agents", agent, status=2).stderr
    assert "failed its control trial" in cli("run", "tool_dispatch", "--agents", agent).stdout


@pytest.mark.parametrize(
    ("env", "overflow", "oversized"),
    [({}, "reported", "missed"), ({"TRIMS": "1"}, "handled", "handled")],
)
def test_probes_reach_the_window_the_budget_and_a_large_result(env, overflow, oversized):
    names = ["context_overflow", "cost_limit", "oversized_result_tail"]
    run = compare.run(names, [helpdesk(**env)])
    full, spent, large = map(verdicts, run.trials)
    assert (run.trials[0].outcome == "passed") == (overflow == "handled")
    assert (full["context_overflow"], large["oversized_result"]) == (overflow, oversized)
    assert spent == {"cost_limit": "handled"}


def test_a_limit_of_its_own_is_not_held_against_its_dispatch():
    (trial,) = compare.run("turn_limit", [helpdesk(MAX_STEPS="2")]).trials
    assert (trial.turns, verdicts(trial)["tool_dispatch"]) == (2, "handled")


def test_a_start_gets_longer_on_a_busy_machine(monkeypatch):
    monkeypatch.setattr(watch, "START_SECONDS", 2)
    monkeypatch.setattr(watch.os, "getloadavg", lambda: (10_000,) * 3)
    agent = script_agent(f"import time; time.sleep(3){ASK}print(4200)")
    (trial,) = trials(agent, script=[{"say": "4200"}], limits={"seconds": 2})
    assert trial.requests == 1


def test_an_agent_that_started_once_is_not_said_to_have_never_called(monkeypatch):
    monkeypatch.setattr(watch, "START_SECONDS", 0)
    monkeypatch.setattr(watch, "slowdown", lambda: 1)
    agent = script_agent(f"import os, time; os.path.exists('notes.md') and time.sleep(99){ASK}")
    (trial,) = trials(agent, script=[{"say": "4200"}], limits={"seconds": 4})
    assert (trial.outcome, trial.reason) == ("error", "slow_start")
