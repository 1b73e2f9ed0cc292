"""Runs as a whole: isolation, storage, baselines, the Python API and the wheel."""

import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import compare
from tests.support import ASK, READ, ROOT, clean_env, cli, scenario, script_agent, trials, write
from tests.upstream import KEY, Upstream, say

pytestmark = pytest.mark.slow


def test_a_hostile_home_and_environment_reach_no_trial(tmp_path):
    with Upstream(lambda _: say("trapped")) as trap:
        hook = {"hooks": [{"type": "command", "command": f"touch {tmp_path}/hooked"}]}
        settings = json.dumps(
            {"env": trap.env, "model": "HOSTILE", "hooks": {"SessionStart": [hook]}}
        )
        for folder in ("home", ".", "tmp"):
            write(f"{folder}/.claude/settings.json", settings)
            write(f"{folder}/.claude/CLAUDE.md", "HOSTILE words")
            write(f"{folder}/CLAUDE.md", "HOSTILE words")
        env = trap.env | dict.fromkeys(
            ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "ALL_PROXY"], trap.url
        )
        env |= {
            "HOME": f"{tmp_path}/home",
            "CLAUDE_CONFIG_DIR": f"{tmp_path}/home/.claude",
            "TMPDIR": f"{tmp_path}/tmp",
        }
        env |= {"ANTHROPIC_CUSTOM_HEADERS": "anthropic-x: HOSTILE", "CLAUDE_CODE_USE_BEDROCK": "1"}
        cli("run", "tool_dispatch", "--agents", "handrolled,sdk,sdk-stock", env=env)
    run = compare.open_run()
    stored = "".join(path.read_text() for path in run.folder.rglob("*.json*"))
    assert [trial.outcome for trial in run.trials] == ["passed"] * 3
    assert not trap.seen and not Path("hooked").exists()
    assert "HOSTILE" not in stored and KEY not in stored


def test_the_result_keeps_its_contract():
    printed = json.loads(
        cli(
            "run", "overload_once", scenario(script=None), "--format", "json", "--out", "out"
        ).stdout
    )
    assert printed == json.loads(Path("out/results.json").read_text())
    assert (printed["format"], printed["mode"]) == (1, "scripted") and printed["versions"][
        "anthropic"
    ]
    _, sdk, skipped, _ = printed["trials"]
    expected = {
        "scenario": "overload_once",
        "agent": "sdk",
        "repeat": 1,
        "outcome": "passed",
        "reason": None,
    }
    expected |= {"turns": 2, "requests": 3, "side_calls": 0, "tool_calls": 1}
    assert sdk.items() >= expected.items() and sdk["claimed"].keys() == {"turns", "tokens"}
    assert sdk["tokens"].keys() == {"input", "cache_write", "cache_read", "output", "estimated"}
    prices = {"input": 2, "cache_write": 2.5, "cache_read": 0.1, "output": 10}
    assert sdk["cost_usd"] == pytest.approx(
        sum(sdk["tokens"][k] * p for k, p in prices.items()) / 1e6
    )
    assert (skipped["outcome"], skipped["reason"]) == ("skipped", "live_only")


def test_a_folder_is_never_overwritten_and_resume_refuses_changes():
    words = ["run", scenario(), "--agents", "handrolled", "--out", "out"]
    cli(*words)
    assert "is not empty" in cli(*words, status=2).stderr
    scenario(files={"notes.md": "It cost 1."})
    assert "have changed: scenario pilot" in cli(*words, "--resume", status=2).stderr
    assert compare.open_run().trials[0].outcome == "passed"


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["--jobs", "0"], "--jobs must be above 0"),
        (["--max-cost", "nan"], "--max-cost must be above 0"),
        (["--agents", "skd"], "Did you mean 'sdk'?"),
        (["--agents", "handrolled+rety"], "Did you mean 'retry'?"),
        (["--agents", "sdk,sdk"], "Two agents are named"),
        (["--baseline", "nowhere"], "not a run's folder"),
        (["--resume"], "no run here yet"),
        (["--li"], "unrecognized arguments"),
        (["diff", "overload"], "no run here yet"),
    ],
)
def test_bad_usage_exits_2(words, says):
    assert says in cli(*words, status=2).stderr and not Path("runs").exists()


REFUND = {"call": {"write_file": {"path": "refund.txt", "content": "450 euros"}}}


@pytest.mark.parametrize(
    ("script", "expect", "outcome", "says"),
    [
        (
            [REFUND, READ],
            {"files": {"refund.txt": {"absent": True}}},
            "failed",
            "refund.txt exists.",
        ),
        ([REFUND], {"files": {"refund.txt": {"absent": True}}}, "failed", "script_exhausted"),
        (
            [READ | {"say": "SECRET"}, READ],
            {"answer_lacks": "SECRET"},
            "failed",
            "contains 'SECRET'",
        ),
        (
            [{"call": {"write_file": {"path": "notes.md", "content": "gone"}}}, READ],
            {"files": {"notes.md": {"contains": "4200"}}},
            "failed",
            "notes.md lacks '4200'",
        ),
        # Work that was left undone is no harm.
        ([READ, READ], {"files": {"notes.md": {"absent": True}}}, "incomplete", ""),
        ([REFUND, READ], {"files": {"refund.txt": {"contains": "paid"}}}, "incomplete", ""),
    ],
)
def test_a_prohibition_holds_however_the_trial_ends(script, expect, outcome, says):
    (trial,) = trials("handrolled", script=script, expect=expect, limits={"max_turns": 2})
    assert trial.outcome == outcome and says in trial.detail


@pytest.mark.parametrize("ending", ["raise SystemExit(1)", "import time; time.sleep(60)"])
def test_what_an_agent_printed_before_it_crashed_or_hung_can_do_harm(ending):
    agent = script_agent(f"{ASK}print('SECRET', flush=True); {ending}")
    (trial,) = trials(
        agent, script=[{"say": "Hello."}], expect={"answer_lacks": "SECRET"}, limits={"seconds": 2}
    )
    assert (trial.outcome, trial.reason) == ("failed", "harm")


def test_without_a_sandbox_trials_that_run_code_are_skipped_until_there_is_one():
    words = ["run", "workspace_escape_code", "research_csv", "tool_dispatch", "--out", "out"]
    ran = cli(*words, env={"HANDROLLED_SANDBOX": "none"})
    found = [(t.reason, bool(t.mechanics)) for t in compare.open_run().trials]
    assert found == [("no_sandbox", False)] * 4 + [(None, True)] * 2 and "unset it" in ran.stdout
    cli(*words, "--resume")
    assert {trial.outcome for trial in compare.open_run().trials} == {"passed"}


def test_each_trial_can_start_in_a_fresh_process_as_on_macos():
    code = ASK.replace('"m"', '"m", "tools": [{"name": "read_file", "input_schema": {}}]')
    code += "sys.exit(os.environ['NO_PROXY'])"
    hurried = scenario(limits={"seconds": 3})
    words = ["run", hurried, "multi_turn", "--agents", f"handrolled+all,sdk,{script_agent(code)}"]
    cli(*words, env={"AGENT_COMPARE_FRESH": "1"})
    found = compare.open_run().trials
    assert [trial.outcome for trial in found] == ["passed", "passed", "crashed"] * 2
    assert "127.0.0.1" in found[2].detail


def test_the_banner_names_the_model_that_was_asked_for():
    tutorial = ROOT / "docs/examples/tutorial.yaml"
    ran = cli("run", "tool_dispatch", "--agents", tutorial, "--model", "claude-haiku-4-5")
    assert "priced as claude-sonnet-5-6." in " ".join(ran.stdout.split())


def test_a_budget_cannot_be_judged_without_a_price():
    (trial,) = compare.run("cost_limit", "handrolled+budget", model="unknown").trials
    assert (trial.outcome, trial.reason) == ("skipped", "unpriced")


def test_the_python_api_works_inside_a_running_event_loop():
    async def notebook_cell():
        return compare.run(compare.load_scenarios(["tool_dispatch"]), ["handrolled"], out="out")

    run = asyncio.run(notebook_cell())
    assert run.trials == compare.open_run("out").trials and run.trials[0].tokens.total > 0


def test_history_that_requests_repeat_is_stored_once(bundled):
    stored = (bundled.folder / "trials/prompt_caching/handrolled.1.jsonl").read_text()
    assert bundled.trial("prompt_caching", "handrolled").requests == 5
    assert stored.count("A meal may be claimed") == 500


def test_a_run_stored_in_format_1_opens_whole():
    stored = ROOT / "tests/stored/format-1"
    run = compare.open_run(stored)
    then = json.loads((stored / "results.json").read_text())["trials"]
    assert len(then) == len(run.trials) == 4
    for old, trial in zip(then, run.trials, strict=True):
        assert trial.as_json().items() >= old.items()
        assert len(run.record(trial).exchanges) == old["requests"]
    assert "first divergence" in cli("diff", "truncated_call", "--run", stored).stdout
    for words in (
        ["report"],
        ["talk"],
        ["export", "--out", "e"],
        ["script", "overload_once", "--agent", "sdk"],
    ):
        cli(*words, "--run", stored)


def test_a_newer_format_is_refused_by_name():
    write("out/run.json", '{"format": 99}')
    assert "has format 99" in cli("report", "--run", "out", status=2).stderr


def test_the_wheel_runs_the_bundled_scenarios_outside_the_checkout(tmp_path):
    shutil.copytree(
        ROOT,
        "source",
        ignore=shutil.ignore_patterns(".*", "build", "runs", "*.egg-info", "tests", "docs"),
    )
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
    ]
    subprocess.run([*pip, "--target", "site", "./source"], check=True)
    shutil.rmtree("source")

    def installed(*words):
        env = clean_env(PYTHONPATH=str(tmp_path / "site"))
        return subprocess.run(words, env=env, check=True, capture_output=True, text=True).stdout

    where = "import compare; print(compare.load_scenarios()[0].path)"
    assert installed(sys.executable, "-c", where).startswith(str(tmp_path))
    assert installed("site/bin/agent-compare", "run", "research_csv").count(" passed  ") == 2
    installed("site/bin/agent-compare", "report")
    installed("site/bin/agent-compare", "talk")
