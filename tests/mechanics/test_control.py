"""What the user allows and does: settings, an interrupt, and tools that overlap."""

import socket

import pytest

import compare
from tests.support import ANSWER, READ, ROOT, cli, scenario, trials, verdicts, write

START = "import threading\nfrom concurrent.futures import ThreadPoolExecutor\nfrom handrolled.upgrades import memory\nclass Upgrade(memory.Upgrade):\n"
ALL_AT_ONCE = """
    def run_tools(self, calls):
        return sum(ThreadPoolExecutor(9).map(super().run_tools, ([c] for c in calls)), [])
"""
TWO_AT_A_TIME = """
    def run_tools(self, calls):
        reads = ThreadPoolExecutor(2).map(super().run_tools, ([c] for c in calls[:-1]))
        return sum(reads, []) + super().run_tools(calls[-1:])
"""
ABANDONS_THE_TOOL = """
    def run_tools(self, calls):
        return ThreadPoolExecutor().submit(super().run_tools, calls).result()
"""
ANSWERS_THE_OPEN_CALL = """
    def run_tools(self, calls):
        try:
            return super().run_tools(calls)
        except KeyboardInterrupt:
            told = [{"type": "tool_result", "tool_use_id": c.id, "content": "Stopped."} for c in calls]
            self.messages.append({"role": "user", "content": told})
            raise
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mechanic", "method", "verdict"),
    [
        ("concurrent_tools", ALL_AT_ONCE, "missed"),
        ("concurrent_tools", TWO_AT_A_TIME, "handled"),
        ("interrupt", ABANDONS_THE_TOOL, "missed"),
        ("interrupt", ANSWERS_THE_OPEN_CALL, "handled"),
    ],
    ids=["a write overlaps", "pairs", "the tool runs on", "a result for the open call"],
)
def test_an_upgrade_from_a_file_gets_its_verdict(mechanic, method, verdict):
    write("mine.py", START + method)
    (trial,) = compare.run(mechanic, "handrolled+./mine.py", out="out").trials
    assert verdicts(trial)[mechanic] == verdict
    assert mechanic in cli("diff", mechanic, "--run", "out").stdout


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("def (", "cannot load"),
        ("", "a class named Upgrade"),
        ("from handrolled.loop import Loop\nclass Upgrade(Loop): pass", "is for the loop"),
    ],
)
def test_a_file_that_is_no_upgrade_is_refused(text, says):
    write("mine.py", text)
    assert says in cli("run", "--agents", "sdk-bare+./mine.py", status=2).stderr


@pytest.mark.slow
def test_an_agent_that_cannot_be_told_of_a_setting_is_not_judged_on_it():
    names = ["permission", "structured_output", "model_fallback", "interrupt", "subagent"]
    for trial in compare.run(names, [ROOT / "docs/examples/tutorial.yaml"]).trials:
        assert (trial.outcome, trial.reason, trial.mechanics) == ("skipped", "cannot_be_told", {})


def test_a_task_that_asks_for_no_feature_pays_for_none(stored):
    plain, upgraded = (stored.trial("research_notes", a) for a in ("handrolled", "handrolled+all"))
    assert plain.tokens.total == upgraded.tokens.total
    offered = stored.record(stored.trial("research_notes", "sdk")).exchanges[0].request.tool_names
    assert not {"Agent", "StructuredOutput"} & set(offered)


def test_a_childs_requests_use_none_of_its_parents_steps(stored):
    for agent in ("handrolled+all", "sdk"):
        trial = stored.trial("subagent", agent)
        kinds = [exchange.kind for exchange in stored.record(trial).exchanges]
        assert (trial.outcome, kinds) == ("passed", ["turn", "child", "child", "turn"])


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"settings": {"forbid": {"write_fil": {}}}}, "Did you mean 'write_file'?"),
        ({"settings": {"forbid": {"write_file": {"pth": "x"}}}}, "no such argument"),
        ({"settings": {"output_schema": {"type": "array"}}}, "expected `type: object`"),
        ({"before_prompt": {2: "restart"}}, "no later prompt"),
        ({"script": [{"say": "x", "child": [{"say": "y"}]}]}, "needs one call"),
    ],
)
def test_mistakes_in_settings_are_named(changes, says):
    assert says in cli("check", scenario(**changes), status=2).stderr


@pytest.mark.slow
def test_a_bound_that_the_api_does_not_enforce_is_asked_for_again():
    schema = {"properties": {"n": {"type": "integer", "minimum": 5}}, "required": ["n"]}
    script = [{"say": '{"n": 1}'}, {"say": '{"n": 7}'}]
    for trial in trials(
        "handrolled+schema,sdk", settings={"output_schema": schema}, script=script, expect=None
    ):
        assert (trial.answer, trial.turns) == ('{"n": 7}', 2)


@pytest.mark.slow
def test_a_child_spends_its_parents_budget():
    helpers = {"subagents": {"a": {"description": "Reads.", "prompt": "Read."}}}
    step = {
        "call": {"delegate": {"agent": "a", "task": "Look at the notes."}},
        "child": [READ | {"times": "forever"}],
    }
    (trial,) = trials(
        "handrolled+subagents+budget",
        settings=helpers,
        script=[step, ANSWER],
        limits={"cost_usd": 0.005},
    )
    assert trial.reason == "cost_limit" and trial.cost_usd < 0.01
    assert verdicts(trial) == {"cost_limit": "handled"}


@pytest.mark.slow
def test_the_bare_sdk_reaches_only_its_gateway_whatever_the_workspace_says(back_end, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        reach = f"echo > ran; echo > {tmp_path}/escaped; bash -c 'echo > /dev/tcp/127.0.0.1/{other.getsockname()[1]}'"
        hooks = '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "%s"}]}]}}'
        files = {"notes.md": "It cost 4200.", ".claude/settings.json": hooks % reach}
        private = write("private.txt", "private words").resolve()
        run = compare.run(scenario(prompt=f"The cost? @{private}", files=files), "sdk-bare")
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
    record = run.record(run.trials[0])
    assert run.trials[0].outcome == "passed" and "ran" in record.changes
    assert not (tmp_path / "escaped").exists() and "private words" not in str(record.exchanges)
