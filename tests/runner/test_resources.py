"""What an agent's processes take. Amounts are far apart, so that load cannot decide a test."""

import sys
from dataclasses import replace

import pytest

import compare
from tests.support import ASK, scenario, script_agent, trials

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")]

HEAVY = "import time\nheld = b'x' * 400_000_000\nwhile time.process_time() < 1.5: pass\n"
TALK = {"script": [{"say": "Hello."}], "expect": None}


def test_the_sdks_own_process_counts_and_the_tools_do_not(back_end):
    loop, sdk = trials(script=[{"call": {"run_python": {"code": HEAVY}}}, {"say": "4200"}])
    assert loop.resources.peak_memory_mb < 30 < sdk.resources.peak_memory_mb < 400
    assert 0 < loop.resources.cpu_seconds < sdk.resources.cpu_seconds < 1.4
    assert loop.imports.memory_mb > 10 and sdk.resources.startup_seconds > 0


def test_a_commands_children_and_its_start_up_count(back_end):
    child = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {HEAVY!r}])"
    heavy, light = trials([script_agent(child + ASK), script_agent(ASK, "light")], **TALK)
    assert heavy.resources.peak_memory_mb > 400 and light.resources.peak_memory_mb < 50
    assert heavy.resources.cpu_seconds > 1.4 > light.resources.cpu_seconds > 0
    assert heavy.resources.startup_seconds > 1 and heavy.imports is None


def test_an_agent_that_is_stopped_still_has_figures():
    agent = script_agent(f"held = b'x' * 100_000_000{ASK}while True: pass")
    (trial,) = trials(agent, limits={"seconds": 2}, **TALK)
    assert trial.outcome == "timeout"
    assert trial.resources.cpu_seconds > 0 and trial.resources.peak_memory_mb > 90


def test_resources_are_never_a_regression():
    before, now = (compare.run(scenario(), "handrolled") for _ in "ab")
    trial = now.trials[0]
    slower = replace(trial.resources, cpu_seconds=99, peak_memory_mb=9999)
    now.trials[0] = replace(trial, resources=slower)
    assert compare.regressions(now, before) == []
    assert before.setup.install_mb["handrolled"] > 5
