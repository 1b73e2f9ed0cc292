import statistics

import pytest

from compare import Tokens, Trial
from compare.analysis import stats


def trial(scenario, agent, repeat, outcome="passed", turns=2):
    figures = (turns, turns, 0, 0, Tokens(input=100 * turns), 0.01, 1.0, {}, {})
    return Trial(scenario, agent, repeat, outcome, None, "", *figures, cold_cost_usd=0.01)


def test_intervals_match_published_tables():
    assert stats.wilson(0.8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert stats.wilson(0, 5) == pytest.approx((0, 0.4345), abs=1e-4)
    for df, value in {2: 4.303, 4: 2.776, 10: 2.228, 30: 2.042, 1000: 1.962}.items():
        gaps = [1, -1] + [0] * (df - 1)
        error = statistics.stdev(gaps) / len(gaps) ** 0.5
        assert stats.student(gaps).high / error == pytest.approx(value, abs=2e-3)


def test_rates_leave_out_trials_that_say_nothing_of_the_agent():
    outcomes = {"x": ["passed", "passed"], "y": ["passed", "failed"], "z": ["passed", "skipped"]}
    found = [trial(s, "a", n, o) for s, results in outcomes.items() for n, o in enumerate(results)]
    overall = stats.rates(found, ["a"], 2)[-1]
    assert (overall.passed, overall.trials, overall.all_passed) == (4, 5, 0.5)
    assert overall.interval == stats.wilson(0.8, 3)


def measured(turns, outcome="passed"):
    found = [trial("x", "a", n) for n in range(len(turns))]
    found += [trial("x", "b", n, outcome, t) for n, t in enumerate(turns)]
    return {gap.measure: gap for gap in stats.differences(found, ["a", "b"])}


def test_a_paired_difference_is_clear_only_when_its_interval_leaves_out_zero():
    gap = measured([3, 4, 5, 4, 4])["turns"]
    assert gap.is_clear and (gap.mean, *gap.interval) == pytest.approx((2, 1.122, 2.878), abs=1e-3)
    assert not measured([1, 2, 5])["turns"].is_clear
    assert measured([9, 9])["turns"].interval is None


def test_a_short_streak_of_wins_proves_nothing():
    assert not measured([2] * 3, "failed")["pass rate"].is_clear
    assert measured([2] * 12, "failed")["pass rate"].is_clear
