"""What the talk lights and says at each step."""

import pytest

import compare
from compare.views import sheets
from compare.views.pages import scenes
from tests.support import ASK, ROOT, scenario, script_agent


def steps(run, name, ours="handrolled", other="sdk"):
    """Each step's caption, and the text of its lit lines."""
    found = scenes.scene(run, name, sheets.by_scenario(run)[name], ours, [other])["steps"][0]
    return [(step["caption"], "" if step.get("is_idle") else lit(step["code"])) for step in found]


def lit(code):
    sources = {path: (ROOT / path).read_text().splitlines() for path in code}
    return "\n".join(sources[path][n - 1].strip() for path, lines in code.items() for n in lines)


def test_a_failed_request_lights_nothing_after_the_call(stored):
    failures = [code for caption, code in steps(stored, "overload") if "fails" in caption and code]
    assert len(failures) == 3
    for code in failures:
        assert "messages.create(" in code and "append" not in code
    (end,) = [code for caption, code in steps(stored, "overload") if "The loop stops" in caption]
    assert 'return self.stop("api_error", error)' in end


def test_parallel_results_are_added_once(stored):
    results = [code for caption, code in steps(stored, "parallel_calls") if "result of" in caption]
    assert ["content=results" in code for code in results] == [False, False, True]
    assert all("self.execute(" in code for code in results)


def test_the_last_call_at_the_turn_limit_is_shown(stored):
    found = steps(stored, "turn_limit")
    assert len([code for _, code in found if "self.execute(" in code]) == 3
    assert any("never send" in caption for caption, _ in found)


def test_an_upgrade_is_shown_while_it_acts(stored):
    found = dict(steps(stored, "context_overflow", ours="handrolled+all"))
    (code,) = [code for caption, code in found.items() if "summarise" in caption]
    assert "self.summary_before" in code


def test_either_side_ends_when_it_does(stored):
    for ours, other in (("handrolled", "sdk"), ("sdk", "handrolled")):
        captions = [caption for caption, _ in steps(stored, "overload", ours, other)]
        stop = next(i for i, caption in enumerate(captions) if "The loop stops" in caption)
        assert "fails" in captions[stop - 1] and "The SDK sends it again" in captions[stop + 1]


@pytest.mark.slow
def test_a_timeout_and_a_crash_are_told_as_such():
    task = scenario(script=[{"faults": [{"stall": 60}]}], limits={"seconds": 1})
    broken = script_agent(ASK.replace('"x-api-key": key}))', '"x-api-key": key}), timeout=0.2)'))
    said = " ".join(
        caption
        for caption, _ in steps(compare.run(task, ["handrolled", broken]), "pilot", other="mine")
    )
    assert "The loop never returns" in said and "mine crashes: TimeoutError" in said
