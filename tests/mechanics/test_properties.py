"""What must change no verdict: the alphabet, names, chatter, a busy machine, and chance."""

import json
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import compare
from compare import mechanics
from compare.scenario import words
from compare.transcript import Transcript
from tests import records
from tests.mechanics import cases, disguise
from tests.support import verdicts


@pytest.fixture(scope="module")
def habits(tmp_path_factory):
    return records.unpacked("habits", tmp_path_factory.mktemp("habits"))


def differences(run, before):
    pairs = {t.key: (verdicts(before.trial(*t.key)), verdicts(t)) for t in run.trials}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Cyrillic", "Chinese"])
def test_each_habit_keeps_its_verdicts_in_disguise(habits, name):
    alphabet = disguise.ALPHABETS[name]
    scenarios = disguise.all_translated(cases.scenarios(), alphabet)
    run = compare.run(scenarios, [disguise.agent_file(alphabet)])
    assert differences(run, habits) == {}


@pytest.mark.slow
def test_the_loop_keeps_its_verdicts_in_another_alphabet(stored):
    agents, alphabet = ["handrolled", "handrolled+all"], disguise.ALPHABETS["Devanagari"]
    run = compare.run(disguise.all_translated(compare.load_scenarios(), alphabet), agents)
    assert differences(run, stored) == {}
    assert {name for trial in run.trials for name in trial.mechanics} >= cases.BEYOND_A_COMMAND


def slowed(record, delays):
    """As on a busy machine, where each request comes later than the one before it."""
    record, late = deepcopy(record), 0
    for exchange in record.exchanges:
        late += delays[exchange.n % len(delays)]
        exchange.start, exchange.end = exchange.start + late, exchange.end + late
    record.seconds += late
    return record


def judged(record):
    return {
        name: found.verdict for name, found in mechanics.judge(Transcript(record)).findings.items()
    }


@settings(max_examples=5)
@given(st.lists(st.floats(0, 0.04), min_size=1, max_size=7))
def test_a_busy_machine_changes_no_verdict(habits, delays):
    for trial in habits.trials:
        if trial.mechanics:
            assert judged(slowed(habits.record(trial), delays)) == verdicts(trial), trial.scenario


def with_waits(record, waits):
    """The record of an outage, as if the agent had waited that long before each retry."""
    record, clock = deepcopy(record), 0
    first, failed, *_, last = record.exchanges
    record.exchanges = []
    for exchange, wait in zip([first, *[failed] * len(waits), last], [0, 0, *waits], strict=True):
        exchange, clock = deepcopy(exchange), clock + wait
        exchange.n, exchange.waited, exchange.unread = len(record.exchanges) + 1, 0, 0
        exchange.start = exchange.end = clock
        record.add(exchange)
    return record


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_jitter_is_never_blamed(habits, shares):
    record = habits.record(habits.trial("careful-overload", "agent"))
    waits = [share * 0.25 * 2**attempt for attempt, share in enumerate(shares)]
    assert judged(with_waits(record, waits)).get("overload") in ("handled", None)


@given(st.lists(st.floats(0, 0.19), min_size=1, max_size=20))
def test_a_slow_machine_is_never_taken_for_a_back_off(habits, delays):
    record = habits.record(habits.trial("careful-overload", "agent"))
    assert judged(with_waits(record, delays)).get("overload") in ("missed", None)


LINES = st.lists(
    st.text(
        st.characters(categories=["L", "Nd"], max_codepoint=0xFFFF, include_characters=" ,"),
        min_size=1,
    ),
    min_size=1,
)


@given(LINES)
def test_a_text_is_found_however_it_is_wrapped(lines):
    text = "\n".join(lines)
    numbered = "\n".join(f"{n:>4}→{line}" for n, line in enumerate(lines, 1))
    for wrapped in (json.dumps({"content": text}), json.dumps(json.dumps(text)), numbered):
        assert words.holds(wrapped, text) or not words.bare(text)


@pytest.mark.parametrize("text", ["Сколько стоил проект?", "項目花了多少錢", "🙂", "Is it in?"])
def test_a_text_that_is_not_there_is_not_found(text):
    assert not words.holds("Is this what it is? It is in the notes.", text)
