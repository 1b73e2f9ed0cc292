"""A damaged or outdated run is named as such, and never passed off as a result."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

import compare
from compare.cli import execute
from tests.support import ASK, COMMAND, clean_env, cli, scenario, script_agent, wait_for, write

pytestmark = pytest.mark.slow

TRIAL = "out/trials/unknown_tool/handrolled.1.jsonl"
WORDS = ["run", "tool_dispatch", "unknown_tool", "--agents", "handrolled", "--out", "out"]


def with_line(number, change):
    def damage(text):
        lines = text.splitlines()
        lines[number] = change(lines[number])
        return "\n".join(lines) + "\n"

    return damage


@pytest.mark.parametrize(
    ("path", "damage"),
    [
        ("out/run.json", lambda _: "[]"),
        ("out/run.json", lambda text: json.dumps(json.loads(text) | {"agents": 3})),
        (TRIAL, lambda text: text[:-100]),
        (TRIAL, with_line(0, lambda _: "[1]")),
        (TRIAL, with_line(1, lambda line: line[:50])),
        (TRIAL, with_line(1, lambda line: json.dumps(json.loads(line) | {"shared": []}))),
    ],
)
def test_damage_gets_a_message_and_resume_repairs_it(path, damage, capsys):
    cli(*WORDS)
    sound = Path("out/trials/tool_dispatch/handrolled.1.jsonl").read_bytes()
    write(path, damage(Path(path).read_text()))
    assert execute(["diff", "unknown_tool"]) == 2
    assert f"{path} is missing or damaged" in capsys.readouterr().err
    for words in (["report"], ["talk"], ["export", "--out", "e"]):
        assert execute(words) in (0, 2)
    cli(*WORDS, "--resume")
    run = compare.open_run()
    assert [len(run.record(trial).exchanges) for trial in run.trials] == [2, 3]
    assert Path("out/trials/tool_dispatch/handrolled.1.jsonl").read_bytes() == sound


def test_another_command_cannot_adopt_the_trials_of_a_damaged_run():
    cli(*WORDS)
    write("out/run.json", "[]")
    said = cli(*WORDS, "--resume", "--model", "claude-haiku-4-5", status=2).stderr
    assert "was run with other settings" in said


@pytest.mark.parametrize("changed", ["mine/agent.py", "mine/lib/helper.py"])
def test_resume_refuses_when_the_agents_program_has_changed(changed):
    words = ["run", scenario(script=[{"say": "Hello."}]), "--agents", script_agent(ASK)]
    cli(*words)
    write("mine/output.json", "{}")
    assert "1 of 1 trials were stored before" in cli(*words, "--resume").stderr
    write(changed, "raise SystemExit")
    assert "have changed: the program of mine" in cli(*words, "--resume", status=2).stderr


def test_resume_is_advised_only_once_there_is_a_run_to_resume(tmp_path):
    sleep = {"call": {"run_python": {"code": "import time; time.sleep(60)"}}}
    (scratch := tmp_path / "scratch").mkdir()
    # The first scenario takes seconds to load, and the second as long to run.
    slow = scenario("slow", files={f"f{n}": "x" for n in range(49_000)})
    for path, began, advised in (
        (slow, "*", False),
        (scenario(script=[sleep]), "*/*/home", True),
    ):
        command = [*COMMAND, "run", str(path), "--agents", "handrolled"]
        env = clean_env(TMPDIR=str(scratch))
        process = subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True)
        wait_for(lambda began=began: list(scratch.glob(began)))
        process.send_signal(signal.SIGINT)
        assert ("--resume" in process.communicate()[1]) == advised == Path("runs").exists()
