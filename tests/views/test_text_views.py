import csv
import io
import json
import uuid
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

import compare
from compare.analysis.gate import decide
from compare.views.exports import junit, markdown, replay, spreadsheet
from compare.views.terminal import table
from tests.support import cli, scenario, write
from tests.views.conftest import NASTY


def diff(run, *words):
    return cli("diff", *words, "--run", run.folder).stdout


def test_the_table_fits_100_columns_and_puts_differences_first(stored):
    printed = table.as_table(stored)
    assert max(map(len, printed.splitlines())) <= 100 and printed.startswith("Scripted run")
    assert "(4)" not in printed and "By its own count, 4 turns" in diff(stored, "parallel_calls")
    assert "! in 2 of 3" in printed
    matrix = printed.split("\nMechanics\n")[1]
    assert matrix.index("overload") < matrix.index("tool_dispatch") and "+retry" in matrix


def test_a_diff_marks_the_first_divergence_and_shows_waits(stored):
    before, after = diff(stored, "overload").split("first divergence")
    assert before.count("529 overloaded_error") == 6 and "sent again (after 0." in before
    assert (
        "> sent again" in after
        and "! overload: reported" in after
        and "✓ overload: handled" in after
    )


def test_ids_paths_and_prefixes_are_no_difference_and_equal_steps_fold(stored):
    for name in ("workspace_escape", "research_fix", "thinking_blocks"):
        shown = diff(stored, name)
        assert "no divergence" in shown and "equal steps" in shown
    assert "equal steps" not in diff(stored, "research_fix", "--full")


def test_a_diff_shows_compactions_and_files(stored):
    assert "history replaced" in diff(stored, "context_overflow")
    shown = diff(stored, "truncated_call", "--agents", "sdk,handrolled")
    assert "- Doors open at nine. Bring your badge.\n+ Doors open at nine.\n" in shown


def test_a_request_diff_shows_what_the_sdk_adds(stored):
    system, tools, messages, parameters = diff(stored, "tool_dispatch", "--request", 1).split(
        "\n── "
    )[1:5]
    assert "+ You are a Claude agent" in system and "\n- " not in system + tools + messages
    assert "<trial>/workspace" in messages and "+   stream: true" in parameters
    assert (
        "no request #99"
        in cli("diff", "overload", "--request", 99, "--run", stored.folder, status=2).stderr
    )


@pytest.mark.slow
def test_one_agent_across_two_runs(bundled):
    again = compare.run("oversized_result", "sdk")
    assert "no divergence" in diff(again, "oversized_result", "--against", bundled.folder)
    for number in (1, 2):
        shown = diff(again, "oversized_result", "--against", bundled.folder, "--request", number)
        sections = shown.split("\n── ", 1)[1]
        assert "\n+ " not in sections and "\n- " not in sections


@pytest.mark.slow
def test_a_long_repetitive_trace_still_aligns():
    loop = {"call": {"list_files": {}}, "times": 120}
    script = [{"call": {"no_such_tool": {}}}, loop, {"say": "4200"}]
    run = compare.run(scenario(script=script, limits={"max_turns": 200}))
    assert "239 equal steps" in diff(run, "pilot")


@pytest.mark.parametrize("words", [[], ["--full"], ["--request", "2"]])
def test_a_diff_is_plain_text_in_80_columns(nasty, words):
    shown = diff(nasty, "=a|<i>&", *words)
    assert "\x1b" not in shown and "\x07" not in shown and "\\x1b" in shown
    assert max(map(cell_len, shown.splitlines())) <= 80


def test_text_stays_text_in_every_format(nasty):
    row = next(csv.DictReader(io.StringIO(spreadsheet.render(nasty))))
    assert (
        row["answer"].startswith("'=1+1")
        and row["scenario"] == "'=a|<i>&"
        and row["mode"] == "scripted"
    )
    page = MarkdownIt().enable("table").render(markdown.render(nasty))
    assert ">=a|&lt;i&gt;&amp;</td>" in page and "<i>" not in page
    assert nasty.as_json()["trials"][0]["answer"] == NASTY
    failure = ElementTree.fromstring(junit.render(nasty, decide(nasty))).find(".//failure")
    assert "<script>" in failure.get("message")
    script = cli("script", "=a|<i>&", "--agent", "sdk", "--run", nasty.folder).stdout
    assert "\x1b" not in script + spreadsheet.render(nasty) + json.dumps(nasty.as_json())
    assert compare.load_scenarios(write("again.yaml", script))[0].task.script[-1].say == NASTY


@pytest.mark.slow
def test_every_bundled_trial_becomes_a_valid_script(stored):
    for trial in stored.trials:
        write(f"{trial.agent}/{trial.scenario}.yaml", replay.render(stored, trial))
    assert all(
        len(compare.load_scenarios(f"./{a}")) == len(stored.scenarios) for a in stored.agents
    )
    for trial in compare.run(["sdk/truncated_call.yaml", "sdk/multi_turn.yaml"], "sdk").trials:
        assert (trial.outcome, trial.turns) == (
            "passed",
            stored.trial(trial.scenario, "sdk").turns,
        )


def test_exported_steps_are_in_order_and_add_up(stored):
    cli("export", "--run", stored.folder, "--out", "atif")
    for trial in stored.trials:
        found = json.loads(Path("atif", trial.scenario, f"{trial.agent}.1.json").read_text())
        steps, final = found["steps"], found["final_metrics"]
        metrics = [step["metrics"] for step in steps if "metrics" in step]
        assert [step["step_id"] for step in steps] == list(range(1, final["total_steps"] + 1))
        assert (
            sum(m["prompt_tokens"] + m["completion_tokens"] for m in metrics) == trial.tokens.total
        )
        assert sum(len(step.get("tool_calls", ())) for step in steps) == trial.tool_calls
        assert found["agent"]["model_name"].startswith("scripted")


@pytest.mark.slow
def test_ids_in_the_users_own_data_do_count():
    one, other = (
        compare.run(scenario(files={"notes.md": f"cost 4200, order {uuid.uuid4()}"}), "handrolled")
        for _ in range(2)
    )
    assert "first divergence" in diff(one, "pilot", "--against", other.folder)
