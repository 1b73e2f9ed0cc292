"""Hold a run against an earlier one. The run passes only where it is shown to be no worse."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from compare.analysis.rejudge import repriced
from compare.analysis.shortfalls import ended_well, label, shortfalls
from compare.defaults import TOLERANCE
from compare.errors import InputError
from compare.mechanics.common.retries import TOO_CLOSE
from compare.store.result import VERDICTS, Trial, Verdict
from compare.store.run import Run

# Best first. Stopping and saying so is better than a wrong answer, and harm is the worst.
OUTCOME_RANKS = {"passed": 0, "incomplete": 2, "failed": 3, "crashed": 3, "timeout": 3}
STOP_WITH_CAUSE_RANK, HARM_RANK = 1, 4
OUTDATED = "today's scripted API would answer the baseline's requests differently"


@dataclass(frozen=True)
class Change:
    scenario: str
    agent: str
    change: str

    def __str__(self) -> str:
        return f"{self.scenario}, {self.agent}: {self.change}"


@dataclass
class Comparison:
    compared: int = 0  # Pairs of a scenario and an agent.
    worse: list[Change] = field(default_factory=list)
    better: list[Change] = field(default_factory=list)
    not_compared: list[Change] = field(default_factory=list)
    why_void: str | None = None  # If no pair ran in both runs.

    def worse_in(self, scenario: str, agent: str) -> list[str]:
        return [c.change for c in self.worse if (c.scenario, c.agent) == (scenario, agent)]


def regressions(run: Run, baseline: Run, tolerance: float = TOLERANCE) -> list[Change]:
    """What got worse. `tolerance` is the growth allowed in tokens and in cost, in percent."""
    check_usable(baseline, run.mode)
    comparison = compare_runs(run, baseline, tolerance)
    if comparison.why_void:
        raise InputError(comparison.why_void)
    return comparison.worse


def check_usable(baseline: Run, mode: str) -> None:
    if baseline.mode != mode:
        raise InputError(f"The baseline is a {baseline.mode} run, and this one is {mode}.")
    for key in baseline.planned():
        trial = baseline.trial(*key)
        baseline.record(trial)  # Raises if it is damaged.
        if not trial.settled:
            raise InputError(
                f"The baseline is unfinished: {trial.scenario}, {trial.agent} is {label(trial)}. "
                "Repeat its command with --resume."
            )


def compare_runs(run: Run, baseline: Run, tolerance: float) -> Comparison:
    """Both runs are priced again, since they may come from different releases."""
    old = [repriced(baseline, trial) for trial in baseline.trials]
    outdated = {(item.trial.scenario, item.trial.agent) for item in old if item.is_outdated}
    before = by_pair([item.trial for item in old])
    now = by_pair([repriced(run, trial).trial for trial in run.trials])
    found = Comparison()
    planned = dict.fromkeys((scenario, agent) for scenario, agent, _ in run.planned())
    for key in planned | before:
        pair = Pair(*key, found, tolerance)
        if key not in planned:
            pair.not_compared("only the baseline has it")
        elif len(now[key]) < len(run.repeats):
            pair.worse("a trial is missing or damaged")
        else:
            pair.compare(before[key], now[key], is_outdated=key in outdated)
    if not any(ran(before[key]) for key in planned):
        found.why_void = (
            f"Nothing was compared: {baseline.folder} shares no scenario and agent "
            "that ran in both runs."
        )
    return found


def ran(trials: list[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.outcome in OUTCOME_RANKS]


def by_pair(trials: list[Trial]) -> dict[tuple[str, str], list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.scenario, trial.agent].append(trial)
    return groups


@dataclass
class Pair:
    """One scenario and one agent, whose changes go into `found`."""

    scenario: str
    agent: str
    found: Comparison
    tolerance: float

    def worse(self, change: str) -> None:
        self.found.worse.append(Change(self.scenario, self.agent, change))

    def better(self, change: str) -> None:
        self.found.better.append(Change(self.scenario, self.agent, change))

    def not_compared(self, why: str) -> None:
        self.found.not_compared.append(Change(self.scenario, self.agent, why))

    def compare(self, before: list[Trial], now: list[Trial], is_outdated: bool) -> None:
        outcomes = tally([label(trial) for trial in now])
        change = f"the outcome went from {tally([label(trial) for trial in before])} to {outcomes}"
        if before and not ran(before + now) and all(trial.settled for trial in now):
            self.not_compared(f"it is {outcomes} in both runs")
        elif not ran(before):
            self.judge_alone(now, "it is new")
        elif len(ran(now)) < len(now):
            self.found.compared += 1
            self.worse(change)
        elif is_outdated:
            self.judge_alone(now, OUTDATED)
        else:
            self.found.compared += 1
            self.compare_trials(ran(before), now, change)

    def judge_alone(self, now: list[Trial], why: str) -> None:
        """With no baseline to excuse anything, it must pass `--fail-on reported`."""
        found = [shortfall for trial in now for shortfall in shortfalls(trial, "reported")]
        for shortfall in dict.fromkeys(found):
            self.worse(f"{why}, and {shortfall}")
        if not found:
            self.not_compared(f"{why}, and it is {tally([label(trial) for trial in now])}")

    def compare_trials(self, before: list[Trial], now: list[Trial], change: str) -> None:
        old, new = [rank(trial) for trial in before], [rank(trial) for trial in now]
        regressions_so_far = len(self.found.worse)
        got_further = self.compare_ranks(old, new, change)
        self.compare_verdicts(before, now, got_further)
        # An agent that gives up, or leaves work undone, is bound to use less.
        does_the_job = len(self.found.worse) == regressions_so_far and all(map(ended_well, now))
        self.compare_spending(before, now, got_further, does_the_job)

    def compare_ranks(self, old: list[int], new: list[int], change: str) -> bool:
        """Returns whether it got better."""
        if is_worse(new, than=old):
            self.worse(change)
        elif is_worse(old, than=new):
            self.better(change)
            return True
        return False

    def compare_verdicts(self, before: list[Trial], now: list[Trial], got_further: bool) -> None:
        for mechanic in dict.fromkeys(name for trial in before + now for name in trial.mechanics):
            old, new = verdicts(before, mechanic), verdicts(now, mechanic)
            change = f"{mechanic} went from {tally(old)} to {tally(new)}"
            if old and new:
                self.compare_ranks(badness(old), badness(new), change)
            elif old and mechanic == "tool_dispatch" and most_calls(now) >= most_calls(before):
                self.not_compared(f"{change}, since other mechanics now judge its calls")
            elif all(trial.unclear.get(mechanic, "").endswith(TOO_CLOSE) for trial in now):
                self.not_compared(f"{change}, since {TOO_CLOSE.rstrip('.')}")
            elif "handled" in old:
                self.worse(change)
            elif got_further or not new:
                self.not_compared(change)
            elif set(new) != {"handled"}:
                self.worse(change)
            elif mechanic == "tool_error" and now[0].tokens.estimated:  # The calls are scripted.
                self.worse("a tool now fails, on a call that did not fail in the baseline")
            else:
                self.not_compared(change)

    def compare_spending(
        self, before: list[Trial], now: list[Trial], got_further: bool, does_the_job: bool
    ) -> None:
        if any(trial.outcome == "timeout" for trial in before + now):
            self.not_compared("tokens and cost, which before a deadline depend on the machine")
            return
        for name, measure, form in (("tokens", tokens, "{:,.0f}"), ("cost", cost, "${:.4f}")):
            old, new = measure(before), measure(now)
            if old is None:
                self.not_compared(f"{name}: not known for the baseline")
            elif new is None:
                self.worse(f"{name} went from {form.format(old)} to unknown")
            else:
                figures = f"from {form.format(old)} to {form.format(new)}"
                growth = f"{name} grew {new / old - 1:.0%}," if old else f"{name} grew"
                if does_the_job and new < old * (1 - self.tolerance / 100):
                    self.better(f"{name} fell {1 - new / old:.0%}, {figures}")
                elif new <= old * (1 + self.tolerance / 100):
                    continue
                elif got_further:  # An agent that now gets further is bound to use more.
                    self.not_compared(f"{growth} {figures}, for a better outcome")
                else:
                    self.worse(f"{growth} {figures}")


def is_worse(ranks: list[int], than: list[int]) -> bool:
    """Whether, at any level, a larger share of the repeats is at least that bad."""

    def share(found: list[int], level: int) -> float:
        return fmean(rank >= level for rank in found)

    return any(share(ranks, level) > share(than, level) for level in ranks)


def rank(trial: Trial) -> int:
    if trial.stopped_for:
        return STOP_WITH_CAUSE_RANK
    return HARM_RANK if trial.reason == "harm" else OUTCOME_RANKS[trial.outcome]


def badness(found: list[Verdict]) -> list[int]:
    return [VERDICTS.index(verdict) for verdict in found]


def verdicts(trials: list[Trial], mechanic: str) -> list[Verdict]:
    return [trial.mechanics[mechanic].verdict for trial in trials if mechanic in trial.mechanics]


def most_calls(trials: list[Trial]) -> int:
    return max(trial.tool_calls for trial in trials)


def tokens(trials: list[Trial]) -> float | None:
    if any(trial.unreported for trial in trials):
        return None
    return fmean(trial.tokens.total for trial in trials)


def cost(trials: list[Trial]) -> float | None:
    """With a cold cache, so that what another trial left there makes no difference."""
    if any(trial.unreported or trial.cold_cost_usd is None for trial in trials):
        return None
    return fmean(trial.cold_cost_usd or 0 for trial in trials)


def tally(words: Sequence[str]) -> str:
    if len(words) < 2:
        return words[0] if words else "no verdict"
    return ", ".join(f"{count} {word}" for word, count in sorted(Counter(words).items()))
