"""One file for each mechanic. Each holds a function of the file's name, which judges it.

A new file in this folder is found without being listed anywhere. `common/` has what they share.
"""

import pkgutil
from importlib import import_module
from typing import NamedTuple

from compare.mechanics.common.mechanic import Mechanic
from compare.mechanics.common.tool_calls import occasions
from compare.mechanics.common.verdicts import NoVerdict, Stop, Untold
from compare.store.result import Finding
from compare.transcript import Transcript


def discover() -> dict[str, Mechanic]:
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg]
    found = [getattr(import_module(f"{__name__}.{name}"), name) for name in names]
    return {mechanic.name: mechanic for mechanic in sorted(found, key=lambda m: m.place)}


MECHANICS = discover()


class Verdicts(NamedTuple):
    findings: dict[str, Finding]
    unclear: dict[str, str]  # Why a mechanic that was triggered got no verdict.
    stops: dict[str, Stop]  # Each mechanic's last finding that explains a stop.
    untold: list[str]  # Each limit that it broke and was never told, as a sentence.


def judge(transcript: Transcript) -> Verdicts:
    """A trial's worst occurrence counts. What it did not trigger is left out."""
    calls_of = occasions(transcript, MECHANICS.values())
    verdicts = Verdicts({}, {}, {}, [])
    for name, mechanic in MECHANICS.items():
        judgements = mechanic.judge(transcript, calls_of[name])
        verdicts.untold.extend(item.why for item in judgements if isinstance(item, Untold))
        if findings := [item for item in judgements if isinstance(item, Finding)]:
            worst = max(findings, key=lambda finding: finding.badness)
            verdicts.findings[name] = Finding(worst.verdict, worst.evidence, worst.requests)
            verdicts.stops.update((name, item) for item in findings if isinstance(item, Stop))
        elif unclear := [item.why for item in judgements if isinstance(item, NoVerdict)]:
            verdicts.unclear[name] = unclear[0]
    return verdicts
