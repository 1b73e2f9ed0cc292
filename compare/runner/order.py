"""Which trials a run still lacks, and in what order they should go."""

from compare.runner.plan import Plan
from compare.scenario.load import Scenario
from compare.store.damage import DamagedError
from compare.store.result import TrialKey
from compare.store.run import Run

ENDLESS = 9  # A fault that strikes for ever counts as this many.


def to_do(plan: Plan, run: Run) -> list[TrialKey]:
    keys = live_order(run) if plan.upstream else scripted_order(plan, run)
    return [key for key in keys if not is_done(key, run)]


def scripted_order(plan: Plan, run: Run) -> list[TrialKey]:
    """Trials that will wait on faults go first, so that the others run during those waits."""
    return sorted(
        run.planned(), key=lambda key: (key.repeat, -faults_in(plan.scenarios[key.scenario]))
    )


def live_order(run: Run) -> list[TrialKey]:
    """The agents take turns at going first, so that none always finds the API's cache warm."""
    keys = []
    for repeat in run.repeats:
        for index, scenario in enumerate(run.scenarios):
            first = (index + repeat - 1) % len(run.agents)
            agents = run.agents[first:] + run.agents[:first]
            keys += [TrialKey(scenario, agent, repeat) for agent in agents]
    return keys


def faults_in(scenario: Scenario) -> int:
    faults = [fault for step in scenario.task.script or [] for fault in step.faults]
    expects_a_hang = "tool_seconds" in scenario.task.limits.model_fields_set
    count = sum(ENDLESS if fault.times == "forever" else fault.times for fault in faults)
    return int(count + ENDLESS if expects_a_hang else count)


def is_done(key: TrialKey, run: Run) -> bool:
    trial = run.find(key)
    if not trial or not trial.settled or trial.reason == "no_sandbox":
        return False
    try:
        run.record(trial)
    except DamagedError:
        return False
    return True
