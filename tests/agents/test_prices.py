"""Each cell of the matrix that names a price is proved by runs with and without that upgrade."""

import pytest

import compare
from compare.agents.registry import ADAPTERS
from compare.analysis import headline, matrix
from compare.mechanics import MECHANICS
from compare.views import answer
from compare.views.terminal import table
from tests.support import verdicts

SIDES = {"handrolled": ADAPTERS["handrolled"].code(), "sdk-bare": ADAPTERS["sdk"].code()}
UPGRADES = [
    (base, name)
    for base, code in SIDES.items()
    for name, file in code.upgrades.items()
    if file.mechanics
]


@pytest.mark.slow
def test_with_no_upgrade_a_side_handles_just_what_is_called_free(bundled):
    prices = {row.mechanic: row.prices for row in matrix.rows(bundled)}
    assert len(prices) == len(MECHANICS) == 34
    for base, side in (("handrolled", "loop"), ("sdk-bare", "sdk")):
        handled = {m for m in MECHANICS if verdicts(bundled.trial(m, base))[m] == "handled"}
        assert handled == {m for m in MECHANICS if prices[m][side].kind == "free"}


@pytest.mark.slow
@pytest.mark.parametrize(("base", "upgrade"), UPGRADES)
def test_each_upgrade_alone_flips_its_own_mechanics_and_no_other(stored, base, upgrade):
    """On the scenario of each of its mechanics, and on a control that it must leave alone."""
    own = SIDES[base].upgrades[upgrade].mechanics
    flipped = set()
    for trial in compare.run([*own, "truncated_call_read"], f"{base}+{upgrade}").trials:
        plain, now = verdicts(stored.trial(trial.scenario, base)), verdicts(trial)
        for mechanic in plain.keys() & now.keys():
            if plain[mechanic] != now[mechanic]:
                assert now[mechanic] == "handled", (trial.scenario, mechanic)
                flipped.add(mechanic)
    assert flipped == set(own)


def test_both_full_agents_are_measured_on_every_mechanic(stored):
    for agent in ("handrolled+all", "sdk"):
        assert all(mechanic in stored.trial(mechanic, agent).mechanics for mechanic in MECHANICS)


def test_one_assignment_is_a_setting_and_more_is_lines():
    loop, sdk = (code.upgrades for code in SIDES.values())
    assert {name for name, file in loop.items() if file.is_one_setting} == {"cache", "patience"}
    assert sdk["budget"].is_one_setting and not sdk["permission"].is_one_setting


def test_the_table_ends_on_a_headline_that_follows_the_run(stored):
    sentences = answer.sentences(stored, headline.of(stored))
    assert len(sentences) == 4 and "no way to handle paused_turn" in sentences[1]
    assert " ".join(table.as_table(stored).split()).endswith(sentences[-1])
    part = compare.open_run(stored.folder)
    part.scenarios = {"overload": stored.scenarios["overload"]}
    assert "The loop reaches 3 with 2 settings." in answer.sentences(part, headline.of(part))
