"""What `run` does for CI: --baseline, --fail-on and --junit."""

from argparse import Namespace

from compare.analysis.baseline import Change, Comparison
from compare.analysis.gate import Decision, decide
from compare.analysis.shortfalls import applies
from compare.cli import output
from compare.store.run import Run
from compare.views import text


def exit_status(run: Run, baseline: Run | None, args: Namespace) -> int:
    if not (baseline or args.fail_on or args.junit):  # An agent that fails is only a finding.
        return 3 if any(trial.outcome == "error" for trial in run.trials) else 0

    decision = decide(run, baseline, args.fail_on, args.tolerance)
    if args.junit:
        from compare.views.exports import junit

        output.save(args.junit, junit.render(run, decision))
    if baseline and decision.comparison:
        print_comparison(decision.comparison, baseline)
    if decision.level:
        print_shortfalls(decision)
    if decision.why_void:
        output.note(decision.why_void)
    return decision.exit_status


def print_comparison(comparison: Comparison, baseline: Run) -> None:
    worse = text.counted(len(comparison.worse), "regression")
    pairs = text.counted(comparison.compared, "pair")
    output.note(f"{worse} against {baseline.folder}, with {pairs} of scenario and agent compared.")
    print_changes(comparison.worse)
    print_changes(comparison.better, "Better:")
    print_changes(comparison.not_compared, "Not compared:")


def print_shortfalls(decision: Decision) -> None:
    failures, unchecked = [], []
    for case in decision.cases:
        scenario, agent, _ = case.key
        failures += [Change(scenario, agent, why) for why in case.shortfalls]
        if case.trial and not applies(case.trial):
            unchecked.append(Change(scenario, agent, case.trial.detail))
    failed = text.counted(len([case for case in decision.cases if case.shortfalls]), "failure")
    checked = text.counted(len(decision.cases) - len(unchecked), "trial")
    output.note(f"--fail-on {decision.level}: {failed} in {checked}.")
    print_changes(failures)
    print_changes(unchecked, "Not checked:")


def print_changes(changes: list[Change], title: str = "") -> None:
    """The table and the JUnit file have any further lines, such as a traceback."""
    if title and changes:
        output.note(title)
    for change in changes:
        output.note(f"  {str(change).splitlines()[0]}")
