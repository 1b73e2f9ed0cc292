"""The bill, the summary of costs, and which requests a diff can open."""

import re
from decimal import Decimal

import pytest

import compare
from compare.analysis import bill, costs
from compare.analysis.align import align
from compare.analysis.events import events
from compare.views import cost_sheets, text
from tests import records
from tests.support import ROOT, cli


def diff(run, *words):
    return cli("diff", *words, "--run", run.folder).stdout


def parts_of(run, name, agents=("handrolled", "sdk")):
    trials = [run.trial(name, agent) for agent in agents]
    records = [run.record(trial) for trial in trials]
    traces = [events(*pair) for pair in zip(trials, records, strict=True)]
    return trials, bill.difference(*records, *traces, align(*traces))


def as_shown(dollars):
    return Decimal(text.dollars(dollars).removeprefix("$"))


def test_the_parts_add_up_to_the_difference_as_it_is_shown(stored):
    old = compare.open_run(ROOT / "tests/stored/format-1")
    for run, name in [(each, name) for each in (stored, old) for name in each.scenarios]:
        (left, right), parts = parts_of(run, name)
        assert sum(part.tokens for part in parts) == right.tokens.total - left.tokens.total, name
        gap = as_shown(right.cost_usd) - as_shown(left.cost_usd)
        assert sum(as_shown(part.dollars) for part in parts) == gap, name


@pytest.mark.parametrize(
    ("name", "agents", "largest"),
    [
        ("context_overflow", ("handrolled", "sdk"), bill.SIDE),
        ("research_notes", ("handrolled", "sdk"), bill.OVERHEAD),
        ("oversized_result", ("handrolled", "sdk"), bill.RESULTS),
        ("overload", ("handrolled", "handrolled+all"), bill.EXTRA),
    ],
)
def test_the_largest_part_is_the_cause(stored, name, agents, largest):
    _, parts = parts_of(stored, name, agents)
    assert max(parts, key=lambda part: abs(part.tokens)).name == largest


def test_a_broken_reply_is_billed_as_a_failed_request(stored):
    (_, sdk), parts = parts_of(stored, "broken_connection_once")
    (failed,) = [part for part in parts if part.name == bill.FAILED]
    assert failed.tokens and failed.right_requests == [
        e.n for e in stored.record(sdk).exchanges if e.failure
    ]


def test_where_only_the_cache_differs_it_is_the_whole_bill(stored):
    _, parts = parts_of(stored, "prompt_caching", ("handrolled", "handrolled+all"))
    assert [part.name for part in parts if part.tokens or part.dollars] == [bill.CACHE]
    assert parts[-1].dollars < 0


def test_a_summary_shows_its_number_and_size_and_can_be_opened(stored):
    shown = " ".join(diff(stored, "context_overflow").split())
    number, size = re.search(r"#(\d+) summary \(([\d,]+) in", shown).groups()
    assert int(size.replace(",", "")) > 40_000 and f"sdk #{number}" in shown
    opened = diff(stored, "context_overflow", "--request", f"#{number}")
    assert f"handrolled has no request #{number}" in opened and "<summary>" in opened


def test_a_later_request_shows_only_what_is_new(stored):
    shown = diff(stored, "context_overflow", "--request", 5, "--full")
    assert len(shown.splitlines()) < 60 and "You are a Claude agent" not in shown
    assert "+ sdk: request #3" in diff(stored, "context_overflow", "--request", "2,3")


def test_one_agent_gets_one_trace_at_full_width(stored):
    shown = diff(stored, "research_fix", "--agents", "sdk")
    assert "│" not in shown and "divergence" not in shown and "before, + after" in shown
    assert shown.count("#1 model") == 1


def test_a_change_of_model_is_a_step(tmp_path):
    shown = diff(records.unpacked("habits", tmp_path), "falls_back-overload_once")
    assert "model changed to claude-haiku-4-5" in shown


def test_a_picture_is_shown_with_its_size(stored):
    for words in ([], ["--request", 2]):
        shown = diff(stored, "image_result", *words)
        assert "[image: 9000x300" in shown and "[image: 2000x67" in shown


def test_dollars_are_compared_only_where_all_passed_and_only_a_marked_prefix_is_warm(stored):
    shared = costs.passed_by_all(stored)
    assert "research_csv" in shared and "overload" not in shared
    found = costs.of(stored)
    paid = [stored.trial(name, "sdk").cost_usd for name in shared]
    assert found["sdk"].cold_usd == pytest.approx(1000 * sum(paid) / len(paid))
    assert found["sdk"].warm_usd < found["sdk"].cold_usd
    assert found["handrolled"].warm_usd == found["handrolled"].cold_usd
    assert f"${found['sdk'].warm_usd:.2f}" in cost_sheets.summary(stored).rows[1]
