"""One file for each mechanic. Each holds a function of the file's name, which judges it.

A new file in this folder is found without being listed anywhere. `common/` has what they share.
"""

import pkgutil
from importlib import import_module

from compare.mechanics.common.mechanic import Mechanic
from compare.mechanics.common.tool_calls import occasions
from compare.store.result import Finding
from compare.transcript import Transcript


def discover() -> dict[str, Mechanic]:
    found: list[Mechanic] = []
    for module in pkgutil.iter_modules(__path__):
        if not module.ispkg:
            found.append(getattr(import_module(f"{__name__}.{module.name}"), module.name))
    return {mechanic.name: mechanic for mechanic in sorted(found, key=lambda m: m.place)}


MECHANICS = discover()


def findings(transcript: Transcript) -> dict[str, Finding]:
    """A trial's worst occurrence counts. What it did not trigger is left out."""
    calls_of = occasions(transcript, MECHANICS.values())
    worst = {}
    for name, mechanic in MECHANICS.items():
        if found := mechanic.findings(transcript, calls_of[name]):
            worst[name] = max(found, key=lambda finding: finding.badness)
    return worst
