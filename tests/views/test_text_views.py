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
from compare.views import junit, replay, table
from tests.support import cli, scenario, write
from tests.views.conftest import NASTY


def diff(run, *words):
    return cli("diff", *words, "--run", run.folder).stdout


def test_the_table_fits_100_columns_and_puts_differences_first(bundled):
    printed = table.as_table(bundled)
    assert max(map(len, printed.splitlines())) <= 100 and printed.startswith("Scripted run")
    assert "2 (4)" in printed
    matrix = printed.split("\nMechanics\n")[1]
    assert matrix.index("overload") < matrix.index("tool_dispatch") and "+retry" in matrix


def test_a_diff_marks_the_first_divergence_and_shows_waits(bundled):
    before, after = diff(bundled, "overload").split("first divergence")
    assert before.count("529 overloaded_error") == 6 and "sent again (after 0." in before
    assert (
        "> sent again" in after
        and "! overload: reported" in after
        and "✓ overload: handled" in after
    )


def test_ids_paths_and_prefixes_are_no_difference_and_equal_steps_fold(bundled):
    for name in ("workspace_escape", "research_fix", "thinking_blocks"):
        shown = diff(bundled, name)
        assert "no divergence" in shown and "equal steps" in shown
    assert "equal steps" not in diff(bundled, "research_fix", "--full")


def test_a_diff_shows_compactions_and_files(bundled):
    assert "history replaced" in diff(bundled, "context_overflow")
    shown = diff(bundled, "truncated_call", "--agents", "sdk,handrolled")
    assert "- Doors open at nine. Bring your badge.\n+ Doors open at nine.\n" in shown


def test_a_request_diff_shows_what_the_sdk_adds(bundled):
    system, tools, messages, parameters = diff(bundled, "tool_dispatch", "--request", 2).split(
        "\n── "
    )[1:5]
    assert "+ You are a Claude agent" in system and "\n- " not in system + tools + messages
    assert "<trial>/workspace" in messages and "+   stream: true" in parameters
    assert (
        "no turn 9"
        in cli("diff", "overload", "--request", 9, "--run", bundled.folder, status=2).stderr
    )


def test_one_agent_across_two_runs(bundled):
    again = compare.run("oversized_result", "sdk")
    assert "no divergence" in diff(again, "oversized_result", "--against", bundled.folder)
    assert (
        diff(again, "oversized_result", "--against", bundled.folder, "--request", 2).count(
            "The same."
        )
        == 5
    )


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
    row = next(csv.DictReader(io.StringIO(table.as_csv(nasty))))
    assert (
        row["answer"].startswith("'=1+1")
        and row["scenario"] == "'=a|<i>&"
        and row["mode"] == "scripted"
    )
    page = MarkdownIt().enable("table").render(table.as_markdown(nasty))
    assert ">=a|&lt;i&gt;&amp;</td>" in page and "<i>" not in page
    assert json.loads(table.as_json(nasty))["trials"][0]["answer"] == NASTY
    assert "<script>" in ElementTree.fromstring(junit.render(nasty, None)).find(".//failure").get(
        "message"
    )
    script = cli("script", "=a|<i>&", "--agent", "sdk", "--run", nasty.folder).stdout
    assert "\x1b" not in script + table.as_csv(nasty) + table.as_json(nasty)
    assert compare.load_scenarios(write("again.yaml", script))[0].task.script[-1].say == NASTY


def test_every_bundled_trial_becomes_a_valid_script(bundled):
    for trial in bundled.trials:
        write(f"{trial.agent}/{trial.scenario}.yaml", replay.render(bundled, trial))
    assert all(
        len(compare.load_scenarios(f"./{a}")) == len(bundled.scenarios) for a in bundled.agents
    )
    for trial in compare.run(["sdk/truncated_call.yaml", "sdk/multi_turn.yaml"], "sdk").trials:
        assert (trial.outcome, trial.turns) == (
            "passed",
            bundled.trial(trial.scenario, "sdk").turns,
        )


def test_exported_steps_are_in_order_and_add_up(bundled):
    cli("export", "--run", bundled.folder, "--out", "atif")
    for trial in bundled.trials:
        found = json.loads(Path("atif", trial.scenario, f"{trial.agent}.1.json").read_text())
        steps, final = found["steps"], found["final_metrics"]
        metrics = [step["metrics"] for step in steps if "metrics" in step]
        assert [step["step_id"] for step in steps] == list(range(1, final["total_steps"] + 1))
        assert (
            sum(m["prompt_tokens"] + m["completion_tokens"] for m in metrics) == trial.tokens.total
        )
        assert sum(len(step.get("tool_calls", ())) for step in steps) == trial.tool_calls
        assert found["agent"]["model_name"].startswith("scripted")


def test_ids_in_the_users_own_data_do_count():
    one, other = (
        compare.run(scenario(files={"notes.md": f"cost 4200, order {uuid.uuid4()}"}), "handrolled")
        for _ in range(2)
    )
    assert "first divergence" in diff(one, "pilot", "--against", other.folder)
