"""From any command to its matrix, with `init`."""

import shutil
import sys
from pathlib import Path

import pytest
import yaml

import compare
from compare.agents.guess_settings import with_settings
from tests.support import cli, verdicts, write

pytestmark = pytest.mark.slow


def init(*words):
    shutil.copy(Path(__file__).with_name("naive.py"), ".")
    assert (
        "Next: agent-compare run"
        in cli("init", "mine", "--", sys.executable, "naive.py", *words).stdout
    )
    return yaml.safe_load(Path("mine.yaml").read_text())


def test_one_shell_tool_stands_for_all_four():
    agent = init("shell", "argument")
    assert agent["command"][1:] == ["${here}/naive.py", "shell", "argument", "${prompt}"]
    run = compare.run(["research_csv", "research_fix", "research_notes"], "mine.yaml")
    assert [trial.outcome for trial in run.trials] == ["passed"] * 3
    assert {v for trial in run.trials for v in verdicts(trial).values()} <= {"handled", "missed"}


def test_other_names_and_a_finishing_tool_are_mapped():
    agent = init("files", "stdin")
    assert agent["tools"] == {"read_file": {"name": "view_file", "input": {"file_path": "${path}"}}}
    assert agent["finish"] == {"name": "final_answer", "input": {"answer": "${answer}"}}
    (trial,) = compare.run("tool_dispatch", "mine.yaml").trials
    assert (trial.outcome, verdicts(trial)) == ("passed", {"tool_dispatch": "handled"})


@pytest.mark.parametrize(("habit", "verdict"), [("terminal", "handled"), ("forgetful", "missed")])
def test_an_agent_on_a_terminal_is_typed_to(habit, verdict):
    assert init("shell", habit)["interactive"] is True
    (trial,) = compare.run("multi_turn", "mine.yaml").trials
    assert verdicts(trial)["multi_turn"] == verdict
    assert (trial.outcome == "passed") == (verdict == "handled")


def test_an_agent_with_only_its_own_tools_is_judged_through_a_probe():
    assert list(init("domain", "argument")["probe"]) == ["lookup_order"]
    run = compare.run(agents="mine.yaml", jobs=8)
    assert len({name for trial in run.trials for name in trial.mechanics}) >= 14
    for limit in ("turn_limit", "cost_limit", "stalled_request"):  # It is told none of them.
        assert limit not in run.trial(limit, "mine").mechanics
        assert "${" in run.trial(limit, "mine").unclear[limit]
    assert run.trial("tool_dispatch", "mine").outcome == "passed"
    assert run.trial("workspace_escape", "mine").outcome == "skipped"


def test_it_fills_in_the_model_proposes_limits_and_tries_its_probe():
    shutil.copy(Path(__file__).with_name("helpdesk.py"), ".")
    said = cli("init", "desk", "--", sys.executable, "helpdesk.py").stdout
    agent = yaml.safe_load(Path("desk.yaml").read_text())
    told = {"MODEL_ID": "${model}", "MAX_STEPS": "${max_turns}", "BUDGET_USD": "${cost_usd}"}
    assert (agent["env"], agent["stopped_codes"]) == (told, [4])
    assert "finish" not in agent  # It has a submit_ticket, but a plain answer ends it.
    assert "${request_seconds}, for stalled_request" in said
    assert 'Control trial: failed. The model called lookup_order({"order_id":"example"})' in said
    assert "API error: The API answered 401; it stopped after 1 request" in said


def test_a_model_that_the_agent_keeps_to_is_the_one_to_compare_on():
    shutil.copy(Path(__file__).with_name("naive.py"), ".")
    said = cli("init", "mine", "--", sys.executable, "naive.py", "shell", "argument").stdout
    assert "--agents mine.yaml,sdk --model claude-sonnet-4-6" in said


def test_each_tries_error_is_shown():
    ran = cli(
        "init", "mine", "--", sys.executable, "-c", "import sys; sys.argv[1]; import nope", status=2
    )
    assert "IndexError" in ran.stderr and "No module named 'nope'" in ran.stderr


def test_nothing_is_written_for_a_command_that_never_calls_the_api():
    ran = cli("init", "mine", "--", sys.executable, "-c", "print('Hello')", status=2)
    assert "stdout: Hello" in ran.stderr and not list(Path().glob("*.yaml"))


def test_an_agent_file_is_never_overwritten():
    Path("mine.yaml").write_text("mine")
    assert "exists" in cli("init", "mine", "--", "true", status=2).stderr
    assert Path("mine.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("typed", "source", "command"),
    [
        (["--model", "big"], "", ["--model", "${model}"]),
        (["--max-steps=5"], "", ["--max-steps", "${max_turns}"]),
        (["claude-haiku-4-5"], "", ["${model}"]),
        (
            [],
            "add('--request-timeout'); add('--timeout-ms')",
            ["--request-timeout", "${request_seconds}"],
        ),
        ([], "MAX_TURNS = 5; getenv('FALLBACK_MODEL')", []),
    ],
)
def test_settings_are_guessed_from_the_command_and_its_source(typed, source, command):
    write("a.py", source)
    agent = with_settings({"command": ["a.py", *typed]}, ["a.py", *typed])
    assert agent == {"command": ["a.py", *command]}
