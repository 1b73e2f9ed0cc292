"""A probe returns less than the long files that it stands in for, so limits shrink to match."""

from compare.api import tokens
from compare.scenario.format import Task
from compare.scenario.load import Scenario
from compare.scenario.needs import SMALL, size_read
from compare.store.record import Record
from compare.transcript import Transcript

BYTES_IN_A_TOKEN = 3  # Roughly.


def scaled_to_probe(scenario: Scenario, control: Record) -> Task | None:
    """The task with a budget or a window that the probe's calls use up, as the files would."""
    task, transcript = scenario.task, Transcript(control)
    calls = [call for step in task.script or [] for call in step.all_calls()]
    sizes = [size_read(call, scenario.files) or 0 for call in calls]
    uses_probe = any(call.name in (control.probe or {}) for call in transcript.calls)
    if not uses_probe or len(transcript.turns) < 2 or max(sizes, default=0) <= SMALL:
        return None

    first, second = transcript.turns[:2]
    window, scaled = task.limits.context_window, {}
    if task.limits.cost_usd and first.cost_usd:
        scaled["cost_usd"] = round(first.cost_usd / 2, 6)  # The first turn surely spends it.
    if window and len(calls) > 2 and sum(sizes) / BYTES_IN_A_TOKEN > window:
        start = first.request.size + tokens.of_text(task.prompt[0], first.request.facts)
        each_call = second.request.size - first.request.size
        scaled["context_window"] = round(start + (len(calls) - 1.5) * each_call)
    limits = task.limits.model_copy(update=scaled)
    return task.model_copy(update={"limits": limits}) if scaled else None
