"""The workbench ends a trial, through no fault of the agent's."""

from compare.scenario.patterns import SlowPatternError
from compare.store.record import Halt


class HaltError(Exception):
    def __init__(self, outcome: str, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.halt = Halt(outcome, reason, detail)


def halt_for(error: Exception, where: str) -> Halt:
    """What any exception means for a trial. `where` names the part that raised it."""
    if isinstance(error, HaltError):
        return error.halt
    if isinstance(error, SlowPatternError):
        return Halt("error", "slow_pattern", str(error))
    return Halt("error", where, f"The {where} failed: {error!r}")
