"""Give each command agent one control trial in a run, and stop the run if that fails."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import mkdtemp

from compare.runner import control_trial
from compare.runner.plan import Plan
from compare.scenario.load import Scenario
from compare.store.record import Record
from compare.store.setup import AgentSpec

LARGE = 3  # Scenarios. A smaller run goes ahead even if the control fails, to show what happens.


class Controls:
    def __init__(
        self, plan: Plan, scratch: Path, play: Callable[[Scenario, AgentSpec], Awaitable[Record]]
    ) -> None:
        self.plan = plan
        self.scratch = scratch
        self.play = play
        self.is_large = len(plan.scenarios) >= LARGE
        self.trials: dict[str, asyncio.Task[Record]] = {}
        self.bytecode: dict[str, str] = {}  # The cache folder that each agent's control fills.
        self.started: set[str] = set()  # The agents that have been seen to call the API.

    async def before_trial(self, agent: AgentSpec) -> Record | None:
        """In a small run, the trial need not wait for it, unless a probe's size matters."""
        must_wait = len(self.plan.scenarios) * self.plan.options.repeat >= LARGE
        if agent.is_foreign and agent.name not in self.trials:
            if must_wait:
                self.bytecode[agent.name] = mkdtemp(dir=self.scratch)
            self.trials[agent.name] = asyncio.create_task(self.run(agent))
        return await self.result(agent) if must_wait or agent.probe else None

    async def result(self, agent: AgentSpec) -> Record | None:
        if agent.name not in self.trials:
            return None
        record = await self.trials[agent.name]
        # One that only crashed before its first request may need its scenarios' files.
        if self.is_large and (record.control.failure or record.never_started):
            raise control_trial.refusal_to_run(agent.name, record, self.plan.blanker)
        return record

    async def run(self, agent: AgentSpec) -> Record:
        """It gets as much time as the longest scenario."""
        deadlines = [scenario.task.limits.seconds for scenario in self.plan.scenarios.values()]
        seconds = None if None in deadlines else max(filter(None, deadlines))
        record = await self.play(control_trial.scenario(seconds, with_call=True), agent)
        has_turns = any(exchange.is_turn for exchange in record.exchanges)
        if record.halted and record.halted.reason == "missing_tool" and not has_turns:
            record = await self.play(control_trial.scenario(seconds, with_call=False), agent)
        if record.exchanges:
            self.started.add(agent.name)
        record.control = control_trial.what_it_shows(record)
        return record

    async def close(self) -> None:
        """End any that no trial waited for, as when every trial was skipped."""
        for trial in self.trials.values():
            trial.cancel()
        await asyncio.gather(*self.trials.values(), return_exceptions=True)
