"""What `run` does for CI: --baseline, --fail-on and --junit."""

from argparse import Namespace

from compare.analysis import baseline
from compare.analysis.baseline import Change, Comparison
from compare.analysis.fail_on import complaints
from compare.cli import output
from compare.errors import InputError
from compare.store.run import Run
from compare.views import text


def exit_status(run: Run, earlier: Run | None, args: Namespace) -> int:
    comparison = baseline.compare_runs(run, earlier, args.tolerance) if earlier else None
    if args.junit:
        from compare.views.exports import junit

        worse = comparison.worse if comparison else None
        output.save(args.junit, junit.render(run, worse, args.fail_on))

    failures = []
    if earlier and comparison:
        print_comparison(comparison, earlier)
        failures += comparison.worse
    if args.fail_on:
        failures += print_complaints(run, args.fail_on)

    if any(trial.outcome == "error" for trial in run.trials):
        return 3
    if earlier and comparison:
        baseline.check_something_compared(comparison, earlier)
    if args.fail_on and not failures and not any(trial.mechanics for trial in run.trials):
        raise InputError("--fail-on had nothing to check: no trial reached a mechanic.")
    return 1 if failures else 0


def print_comparison(comparison: Comparison, earlier: Run) -> None:
    worse = text.counted(len(comparison.worse), "regression")
    pairs = text.counted(comparison.compared, "pair")
    output.note(f"{worse} against {earlier.folder}, with {pairs} of scenario and agent compared.")
    print_changes(comparison.worse)
    for title, changes in (
        ("Better:", comparison.better),
        ("Not compared:", comparison.not_compared),
    ):
        if changes:
            output.note(title)
            print_changes(changes)


def print_complaints(run: Run, level: str) -> list[Change]:
    found = [
        Change(trial.scenario, trial.agent, complaint)
        for trial in run.trials
        for complaint in complaints(trial, level)
    ]
    output.note(f"--fail-on {level}: {text.counted(len(found), 'failure')}.")
    print_changes(found)
    return found


def print_changes(changes: list[Change]) -> None:
    for change in changes:
        output.note(f"  {change}")
