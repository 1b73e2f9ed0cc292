"""One detector for each mechanic: a pure function that yields a finding for each occurrence."""

from compare.analysis.catalogue import MECHANICS
from compare.analysis.mechanics import budgets, context, replies, tools, transport
from compare.analysis.trace import Trace
from compare.result import VERDICTS, Finding

GROUPS = {"Budgets": budgets, "Transport": transport, "Replies": replies, "Context": context}


def findings(trace: Trace) -> dict[str, Finding]:
    """A trial's worst occurrence counts. What it did not trigger is left out."""
    found: dict[str, list[Finding | None]] = {name: [] for name in MECHANICS}
    for name, finding in tools.findings(trace):
        found[name].append(finding)
    for name, mechanic in MECHANICS.items():
        if detector := getattr(GROUPS.get(mechanic.group), name, None):
            found[name] += detector(trace)
    real = {name: list(filter(None, items)) for name, items in found.items()}
    return {
        name: max(items, key=lambda finding: VERDICTS.index(finding.verdict))
        for name, items in real.items()
        if items
    }
