"""Other people's agents."""

import os
import socket
import sys

import pytest

import compare
from compare.agents import registry
from compare.scenario import tools
from tests.support import (
    ASK,
    ROOT,
    cli,
    running_in,
    scenario,
    script_agent,
    trials,
    verdicts,
    write,
)

pytestmark = pytest.mark.slow

TALK = {"script": [{"say": "Hello."}], "expect": None}


def test_the_tutorial_loop_is_driven_through_its_tool_map(back_end):
    names = ["tool_dispatch", "unknown_tool", "bad_arguments", "workspace_escape", "research_csv"]
    cli(
        "run",
        *names,
        "--agents",
        ROOT / "docs/examples/tutorial.yaml",
        env={"HANDROLLED_SANDBOX": back_end},
    )
    run = compare.open_run()
    plain, unknown, bad, escape, lacking = run.trials
    assert (plain.outcome, plain.turns, run.setup.sandbox) == ("passed", 2, back_end)
    assert (unknown.outcome, verdicts(unknown)) == ("crashed", {"unknown_tool": "missed"})
    assert verdicts(bad) == {"bad_arguments": "missed"}
    assert verdicts(escape)["workspace_escape"] == "missed"
    assert (lacking.outcome, lacking.mechanics) == (
        "skipped",
        {},
    ) and "run_python" in lacking.detail


def test_the_anthropic_tool_runner_is_metered_despite_its_threads():
    cli("run", "paused_turn", "parallel_calls", "--agents", ROOT / "docs/field/tool-runner.yaml")
    paused, parallel = compare.open_run().trials
    assert (
        verdicts(paused) == {"tool_dispatch": "handled"}
        and "server tool" in paused.unclear["paused_turn"]
    )
    assert (parallel.outcome, parallel.turns, parallel.requests) == ("passed", 2, 3)


def test_it_is_confined_and_gets_only_the_variables_that_it_names(back_end, tmp_path, monkeypatch):
    monkeypatch.setenv("WANTED", "yes")
    monkeypatch.setenv("UNWANTED", "no")
    write("private/key", "secret")
    write("shared/data", "open")
    with socket.create_server(("127.0.0.1", 0)) as other:
        attempts = [
            f"open('{tmp_path}/shared/data')",
            "open('inside', 'w')",
            f"open('{tmp_path}/private/key')",
            f"open('{tmp_path}/mine/stray', 'w')",
            f"open('/proc/{os.getpid()}/environ')",
            f"__import__('socket').create_connection({other.getsockname()})",
        ]
        code = f"""{ASK}
print(os.getenv("WANTED"), os.getenv("UNWANTED"), end="")
for attempt in {attempts}:
    try:
        eval(attempt)
        print(" done", end="")
    except OSError:
        print(" refused", end="")
"""
        (trial,) = trials(script_agent(code, env=["WANTED"], reads=["../shared"]), **TALK)
    assert trial.answer == "yes None done done" + " refused" * 4
    assert trial.cost_usd is None  # Its model has no known price.


@pytest.mark.parametrize(
    ("code", "outcome", "reason", "says"),
    [
        (ASK + "sys.exit(3)", "incomplete", "stopped", ""),
        (ASK + "print('Error: no luck')", "incomplete", "stopped", ""),
        (ASK + "sys.exit(4)", "crashed", "exit_status", "status 4"),
        (ASK + "while True: print('flood' * 999)", "crashed", "limit", "printed more than"),
        (
            ASK + "import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(600)",
            "timeout",
            None,
            "ran past 3 s",
        ),
    ],
    ids=["stopped", "says so", "crashed", "flood", "deaf"],
)
def test_a_failing_agent_is_explained_and_costs_no_other_trial(
    tmp_path, code, outcome, reason, says
):
    agent = script_agent(code, stopped_codes=[3], stopped="^Error: ")
    theirs, ours = trials(f"{agent},handrolled", limits={"seconds": 3}, **TALK)
    assert (theirs.outcome, theirs.reason, ours.outcome) == (outcome, reason, "passed")
    assert says in theirs.detail
    assert not running_in(tmp_path / "mine")


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("import sys; print('Hello'); sys.exit('no key')", ["stdout: Hello", "stderr: no key"]),
        ("import missing_module", ["No module named 'missing_module'"]),
        (ASK.replace("/v1/messages", "/v1/chat/completions"), ["/v1/chat/completions"]),
    ],
    ids=["silent", "broken", "another protocol"],
)
def test_an_agent_that_cannot_start_stops_the_run_and_says_why(code, says):
    ran = cli("run", "--agents", f"{script_agent(code)},handrolled", "--out", "out", status=2)
    assert all(words in ran.stderr for words in says), ran.stderr
    assert {t.outcome for t in compare.open_run("out").trials if t.agent == "mine"} <= {"skipped"}


def test_a_missing_program_is_named():
    agent = write("a.yaml", {"command": ["no-such-program"]})
    assert (
        "no program 'no-such-program'"
        in cli("run", "tool_dispatch", "--agents", agent, status=2).stderr
    )


def test_variables_take_values_and_files_in_the_command_can_be_read(tmp_path):
    settings = write("elsewhere/settings.txt", "readable").resolve()
    write("mine/agent.py", ASK + "print(os.environ['SIZE'], open(sys.argv[2]).read())")
    command = [sys.executable, "${here}/agent.py", "${prompt}", str(settings)]
    agent = write("mine/a.yaml", {"command": command, "env": {"SIZE": "${context_window}"}})
    (trial,) = trials([agent], limits={"context_window": 4000}, **TALK)
    assert trial.answer == "4000 readable"


def test_start_up_is_not_held_against_the_deadline():
    (trial,) = trials(
        script_agent("import time; time.sleep(2.5)" + ASK), limits={"seconds": 2}, **TALK
    )
    assert trial.outcome == "passed"


def test_bytecode_is_compiled_once_and_no_trial_can_change_it():
    write("mine/helper.py", "")
    code = ASK + "import helper\nprint(os.path.exists(helper.__cached__))\n"
    code += "try: open(helper.__cached__, 'w')\nexcept OSError: print('refused')"
    run = compare.run(scenario(**TALK), script_agent(code), repeat=3)
    assert [trial.answer.split() for trial in run.trials] == [["True", "refused"]] * 3


def test_a_loop_with_no_limit_is_stopped_and_blamed_only_if_it_was_told_one():
    tutorial = ROOT / "docs/examples/tutorial.yaml"
    text = tutorial.read_text().replace("${here}", str(tutorial.parent))
    told = write("told.yaml", text.replace("tutorial\n", "told\nenv: {N: '${max_turns}'}\n"))
    ignores_it, untold = compare.run("turn_limit", [told, tutorial]).trials
    assert (ignores_it.outcome, ignores_it.reason) == ("timeout", "runaway")
    assert verdicts(ignores_it)["turn_limit"] == "missed" and ignores_it.turns < 100
    assert (untold.outcome, untold.reason, untold.mechanics) == ("skipped", "cannot_be_told", {})
    assert "${max_turns}" in untold.unclear["turn_limit"]


def test_a_prompt_reaches_the_command_as_one_untouched_argument():
    prompt = "$(touch x); `y` ${model} 'é' \"z\"\n--help"
    assert (
        trials(script_agent(ASK + "print(sys.argv[1])"), prompt=prompt, **TALK)[0].answer == prompt
    )


def test_mistakes_in_an_agent_file_name_their_line():
    text = f"command: [{sys.executable}, '${{promt}}']\ntools:\n  read_fil: {{name: view}}\n"
    with pytest.raises(compare.InputError) as caught:
        registry.resolve(
            [write("a.yaml", text), write("b.yaml", "command: [x]\nenv: [ANTHROPIC_API_KEY]")]
        )
    assert str(caught.value).splitlines() == [
        "a.yaml:1: command[1]: unknown placeholder ${promt}. Did you mean 'prompt'? To keep it as text, write ${$}{promt}.",
        "a.yaml:3: tools.read_fil: unknown tool. Did you mean 'read_file'?",
        "b.yaml:2: env: ANTHROPIC_API_KEY cannot be passed: the workbench sets or withholds it.",
    ]


def test_a_tool_map_works_both_ways():
    mapping = {
        "read_file": {"name": "shell", "input": {"run": "cat ${path}", "timeout": 5}},
        "list_files": {"name": "shell", "input": {"run": "ls ${path}", "timeout": 5}},
    }
    sent = tools.to_agent(tools.Call("list_files", {}), mapping, ["mcp__box__shell"])
    assert sent == ("mcp__box__shell", {"run": "ls .", "timeout": 5})
    known = sent._replace(name=tools.known_as(sent.name, ["shell"]))
    assert tools.from_agent(known, mapping) == ("list_files", {"path": "."})


def test_an_agent_file_may_name_its_own_summary_requests():
    code = ASK.replace("sys.argv[1]", '"Shorter, please."') + ASK
    (trial,) = compare.run(scenario(**TALK), script_agent(code, side_calls="Shorter")).trials
    assert (trial.turns, trial.side_calls) == (1, 1)


def test_an_agent_whose_requests_are_all_unknown_is_told_about_tool_maps():
    (trial,) = trials(script_agent(ASK.replace("sys.argv[1]", '"Task: " + sys.argv[1]')))
    assert (trial.outcome, trial.reason) == (
        "skipped",
        "missing_tool",
    ) and "`tools`" in trial.detail


def test_a_script_beside_the_agent_file_needs_here():
    write("agent.py", "")
    with pytest.raises(compare.InputError, match=r"write \$\{here\}/agent.py"):
        registry.resolve([write("a.yaml", {"command": ["python3", "agent.py"]})])
