"""What each mechanic takes on each side: nothing, one setting, some lines, or more than there is.

An upgrade's docstring says which mechanics it is for. The tests hold it to that, with a run of each
mechanic's scenario with and without it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from compare.store.run import Run
from compare.store.setup import Code

SIDES = ("loop", "sdk")


@dataclass(frozen=True)
class Total:
    settings: int = 0
    lines: int = 0

    def __bool__(self) -> bool:
        return self.settings + self.lines > 0


@dataclass(frozen=True)
class Price:
    kind: Literal["free", "upgrade", "unavailable"]
    upgrade: str | None = None
    effort: Total = Total()  # With the upgrades that it builds on.
    shared_lines: int = 0  # Of those, the lines of a base that several upgrades build on.
    beta: str | None = None  # An upgrade that does the same with one setting, in a beta of the API.


def code_of(run: Run, side: str) -> Code | None:
    agent = next((name for name, spec in run.specs.items() if spec.side == side), None)
    return run.code_of(agent) if agent else None


def price(run: Run, side: str, mechanic: str) -> Price | None:
    """None if the run cannot tell. Without an upgrade, the scenario of its name decides."""
    code = code_of(run, side)
    if not code:
        return None
    if name := code.upgrade_for(mechanic):
        effort = total(code, [Price("upgrade", name)])
        shared = sum(
            code.upgrades[n].lines for n in code.upgrades[name].needs if is_shared(code, n)
        )
        return Price("upgrade", name, effort, shared, code.upgrade_for(mechanic, beta=True))
    met = [t for t in run.trials if run.specs[t.agent].side == side and mechanic in t.mechanics]
    named = [trial for trial in met if trial.scenario == mechanic]
    verdicts = {trial.mechanics[mechanic].verdict for trial in named or met}
    if verdicts == {"handled"}:
        return Price("free")
    return Price("unavailable") if named and "handled" not in verdicts else None


def is_shared(code: Code, name: str) -> bool:
    return len([upgrade for upgrade in code.upgrades.values() if name in upgrade.needs]) > 1


def total_with_betas(code: Code, prices: Iterable[Price]) -> Total:
    return total(code, (Price(each.kind, each.beta or each.upgrade) for each in prices))


def total(code: Code, prices: Iterable[Price]) -> Total:
    """An upgrade that serves several mechanics counts once."""
    names = {price.upgrade for price in prices if price.upgrade}
    names |= {needed for name in names for needed in code.upgrades[name].needs}
    files = [code.upgrades[name] for name in names]
    settings = [file for file in files if file.is_one_setting]
    return Total(len(settings), sum(file.lines for file in files if not file.is_one_setting))
