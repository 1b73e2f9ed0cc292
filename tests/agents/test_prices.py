"""Each cell of the matrix that names a price is proved by runs with and without that upgrade."""

import pytest

import compare
from compare.agents.registry import ADAPTERS
from compare.analysis import headline, matrix
from compare.mechanics import MECHANICS
from compare.views import answer, sheets
from compare.views.terminal import table
from tests.support import ROOT, verdicts

SIDES = {"handrolled": ADAPTERS["handrolled"].code(), "sdk-bare": ADAPTERS["sdk"].code()}
WITHOUT_A_SERVER_TOOL = [name for name in MECHANICS if name != "paused_turn"]
SEARCH = ROOT / "docs/examples/web_search.py"
UPGRADES = [
    (base, name)
    for base, code in SIDES.items()
    for name, file in code.upgrades.items()
    if set(file.mechanics) - {"paused_turn"}
]


@pytest.mark.slow
def test_with_no_upgrade_a_side_handles_just_what_is_called_free(bundled):
    prices = {row.mechanic: row.prices for row in matrix.rows(bundled)}
    assert len(prices) == len(MECHANICS) == 34
    for base, side in (("handrolled", "loop"), ("sdk-bare", "sdk")):
        met = {m: verdicts(bundled.trial(m, base))[m] for m in WITHOUT_A_SERVER_TOOL}
        handled = {m for m, verdict in met.items() if verdict == "handled"}
        assert handled == {m for m in met if prices[m][side].kind == "free"}


@pytest.mark.slow
@pytest.mark.parametrize(("base", "upgrade"), UPGRADES)
def test_each_upgrade_alone_flips_its_own_mechanics_and_no_other(stored, base, upgrade):
    """On the scenario of each of its mechanics, and on a control that it must leave alone."""
    own = [m for m in SIDES[base].upgrades[upgrade].mechanics if m in WITHOUT_A_SERVER_TOOL]
    flipped = set()
    for trial in compare.run([*own, "truncated_call_read"], f"{base}+{upgrade}").trials:
        plain, now = verdicts(stored.trial(trial.scenario, base)), verdicts(trial)
        for mechanic in plain.keys() & now.keys():
            if plain[mechanic] != now[mechanic]:
                assert now[mechanic] == "handled", (trial.scenario, mechanic)
                flipped.add(mechanic)
    assert flipped == set(own)


@pytest.mark.slow
def test_a_pause_takes_a_server_tool_and_then_an_upgrade():
    agents = [f"handrolled+{SEARCH}{more}" for more in ("", "+pause", "+auto_resume")]
    found = compare.run("paused_turn", agents).trials
    assert [verdicts(t)["paused_turn"] for t in found] == ["reported", "handled", "handled"]


def test_both_full_agents_are_measured_on_every_mechanic_that_they_can_meet(stored):
    for agent in ("handrolled+all", "sdk"):
        assert all(m in stored.trial(m, agent).mechanics for m in WITHOUT_A_SERVER_TOOL)
        never_paused = stored.trial("paused_turn", agent)
        assert never_paused.outcome == "passed" and "paused_turn" in never_paused.unclear


def test_an_upgrade_says_whether_it_is_one_setting():
    loop, sdk = (code.upgrades for code in SIDES.values())
    settings = {name for name, file in loop.items() if file.is_one_setting}
    betas = {name for name, file in loop.items() if file.is_beta}
    assert betas == settings - {"patience"} == {"server_compact", "auto_resume"}
    assert sdk["budget"].is_one_setting and not sdk["permission"].is_one_setting


def test_a_mechanic_that_a_beta_also_handles_shows_both_prices(stored):
    cells = {row[0]: row[-2] for row in sheets.mechanics(stored).rows}
    lines = {name: file.lines for name, file in SIDES["handrolled"].upgrades.items()}
    assert (
        cells["context_overflow"]
        == f"{lines['compact'] + lines['summary']} lines, +compact; or one beta setting, +server_compact"
    )
    assert cells["empty_reply"] == f"{lines['nudge']} lines and {lines['repairs']} shared, +nudge"


def test_the_table_ends_on_a_headline_that_follows_the_run(stored):
    sentences = answer.sentences(stored, headline.of(stored))
    assert len(sentences) == 4 and "paused_turn" not in " ".join(sentences)
    assert " ".join(table.as_table(stored).split()).endswith(sentences[-1])
    part = compare.open_run(stored.folder)
    part.scenarios = {"overload": stored.scenarios["overload"]}
    lines = SIDES["handrolled"].upgrades["cache"].lines
    assert f"The loop reaches 3 with 1 setting and {lines} more lines." in answer.sentences(
        part, headline.of(part)
    )
