"""One trial: a fresh folder, a session on the gateway, the agent, and what came of it."""

import asyncio
import time
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from compare.agents.adapter import Job
from compare.agents.processes.pool import Pool
from compare.analysis.judge import judge
from compare.api import models, prices
from compare.gateway.account import Account
from compare.gateway.halt import HaltError, halt_for
from compare.gateway.live import LiveModel
from compare.gateway.model import Model
from compare.gateway.script import Script
from compare.gateway.scripted import ScriptedModel
from compare.gateway.server import Gateway
from compare.gateway.session import Session, check_tools
from compare.runner import control_trial
from compare.runner.code_runs import CodeRuns
from compare.runner.controls import Controls
from compare.runner.disk_space import DiskSpace
from compare.runner.folder import TrialFolder
from compare.runner.job import cannot_be_told, job_for, resources_of, supervised
from compare.runner.plan import Plan
from compare.runner.scaling import scaled_to_probe
from compare.runner.watch import watch
from compare.scenario.format import Task
from compare.scenario.load import Scenario
from compare.store import disk
from compare.store.record import Record, TrialLimits
from compare.store.result import Trial, TrialKey
from compare.store.setup import AgentSpec
from compare.store.writing import setup_fingerprint
from handrolled import sandbox

SCRIPTED_SECONDS, LIVE_SECONDS = 60, 600
BILL_SECONDS = 120  # How long to wait for the usage of a live reply whose agent has gone.
SLOW_START = "It starts in other trials, but was too slow here. Use --resume, with fewer --jobs."


class TrialRunner:
    def __init__(
        self,
        plan: Plan,
        pool: Pool,
        gateway: Gateway,
        account: Account | None,
        busy: asyncio.Semaphore,
        disk_space: DiskSpace,
    ) -> None:
        self.plan = plan
        self.pool = pool
        self.gateway = gateway
        self.account = account
        self.busy = busy
        self.disk_space = disk_space
        self.fingerprint = setup_fingerprint(plan.setup)
        self.code_runs = CodeRuns()
        self.controls = Controls(plan, pool.scratch, self.play_control)

    async def run(self, key: TrialKey) -> tuple[Trial, Record]:
        scenario, agent = self.plan.scenarios[key.scenario], self.plan.agents[key.agent]
        expect, is_scripted = scenario.task.expect, self.account is None
        normal = await self.controls.before_trial(agent)
        offered = control_trial.offered_tools(normal) if normal else None
        if scaled := normal and is_scripted and scaled_to_probe(scenario, normal):
            scenario = replace(scenario, task=scaled)
        record = self.new_record(scenario, agent)
        record.is_scaled = bool(scaled)
        began = time.monotonic()
        try:
            self.check_can_run(scenario.task, agent, record, offered)
            session = self.new_session(scenario.task, agent, record, self.account)
            await self.run_when_free(session, agent, scenario.task)
            if normal := await self.controls.result(agent):
                record.control = normal.control
            if record.never_started and agent.name in self.controls.started:
                raise HaltError("error", "slow_start", SLOW_START)
            trial = await asyncio.to_thread(judge, key, record, expect, is_scripted)
            if trial.outcome != "passed" and self.disk_space.ran_short_since(began):
                where = self.pool.scratch.parent
                raise HaltError("error", "disk_full", f"No space was left in {where}. Set TMPDIR.")
        except Exception as error:
            record.halted = halt_for(error, "workbench")
            return judge(key, record, expect, is_scripted), record
        if record.exchanges:
            self.controls.started.add(agent.name)
        elif agent.is_foreign and agent.name not in self.controls.started:
            raise control_trial.refusal_to_run(agent.name, record, self.plan.blanker)
        return trial, record

    async def play_control(self, scenario: Scenario, agent: AgentSpec) -> Record:
        record = self.new_record(scenario, agent)
        session = self.new_session(scenario.task, agent, record, account=None)
        try:
            await self.run_when_free(session, agent, scenario.task, is_control=True)
        except Exception as error:
            record.halted = halt_for(error, "workbench")
        return record

    def new_record(self, scenario: Scenario, agent: AgentSpec) -> Record:
        return Record(
            scenario.task.prompt,
            self.limits_of(scenario.task),
            files=scenario.files,
            setup=self.fingerprint,
            was_blanked=scenario.name in self.plan.blanked,
            tool_map=agent.tool_map,
            finish=agent.finish,
            probe=agent.probe,
            large_probe=agent.large_probe,
            untold=agent.untold,
            restarts=agent.restarts,
            declared_tools=list(scenario.task.tools or {}),
            read_only=[n for n, tool in (scenario.task.tools or {}).items() if tool.read_only],
            allowed=scenario.task.settings.model_dump(exclude_defaults=True),
            before_prompt={str(n): what for n, what in scenario.task.before_prompt.items()},
        )

    def limits_of(self, task: Task) -> TrialLimits:
        is_live = self.account is not None
        defaults: dict[str, Any] = {
            "seconds": LIVE_SECONDS if is_live else SCRIPTED_SECONDS,
            "context_window": models.lookup(self.plan.options.model).window,
            "cost_usd": None,
        }
        return TrialLimits(**defaults | task.limits_for(is_live).model_dump(exclude_none=True))

    def check_can_run(
        self, task: Task, agent: AgentSpec, record: Record, offered: list[str] | None
    ) -> None:
        if not self.account and task.script is None:
            why = "The scenario has no script, so it needs --live."
            raise HaltError("skipped", "live_only", why)
        model = self.plan.options.model
        if record.limits.cost_usd and not prices.lookup(model):
            why = f"No price is known for the model '{model}', so no agent can keep to `cost_usd`."
            raise HaltError("skipped", "unpriced", why)
        if agent.is_foreign and (untold := cannot_be_told(record, agent)):
            raise HaltError("skipped", "cannot_be_told", untold)
        if record.allowed.get("fallback_model") == model:
            raise HaltError("skipped", "same_model", "Its fallback model is the run's own model.")
        runs_code = any(tool.run for tool in (task.tools or {}).values())
        if runs_code and not agent.is_foreign and not self.plan.setup.sandbox:
            raise HaltError("skipped", "no_sandbox", f"Its tools run code. {sandbox.advice()}")
        if offered is not None:
            check_tools(Script(task.script or []), record, offered)

    async def run_when_free(
        self, session: Session, agent: AgentSpec, task: Task, is_control: bool = False
    ) -> None:
        """A trial counts as busy until it ends, or starts to wait."""
        await self.busy.acquire()
        being_busy = asyncio.create_task(session.is_waiting.wait())
        being_busy.add_done_callback(lambda _: self.busy.release())
        try:
            await self.run_in_new_folder(session, agent, task, is_control)
        finally:
            being_busy.cancel()

    def new_session(
        self, task: Task, agent: AgentSpec, record: Record, account: Account | None
    ) -> Session:
        script = Script(task.script or [])
        window = task.limits_for(live=account is not None).context_window
        model: Model = ScriptedModel(record, script, window)
        if account:
            model = LiveModel(record, account, window)
        advice = None if self.plan.setup.sandbox else sandbox.advice()
        return Session(record, script, model, agent.side_calls, advice)

    async def run_in_new_folder(
        self, session: Session, agent: AgentSpec, task: Task, is_control: bool
    ) -> None:
        folder = TrialFolder(Path(mkdtemp(dir=self.pool.scratch)), session.record)
        session.on_request = folder.note_changes
        try:
            await asyncio.to_thread(folder.prepare)
            job = job_for(task, agent, session, self.gateway, self.plan.options.model)
            job.bytecode = self.controls.bytecode.get(agent.name)
            job.is_control = is_control
            job.withheld = self.plan.withheld[agent.name]
            await self.run_agent(session, agent, job)
            await asyncio.to_thread(folder.note_final_state)
            if self.plan.setup.sandbox:
                await asyncio.to_thread(self.code_runs.observe, session.record, folder.path)
        finally:
            self.disk_space.measure()
            await asyncio.to_thread(disk.remove, folder.path)

    async def run_agent(self, session: Session, agent: AgentSpec, job: Job) -> None:
        record, report = session.record, None
        self.gateway.sessions[session.token] = session
        clock = asyncio.create_task(watch(session))
        try:
            report = await supervised(self.pool.workers[agent.family], job, session.halted)
        finally:
            clock.cancel()
            del self.gateway.sessions[session.token]
            patience = BILL_SECONDS if self.account and report else 0.1
            await session.close(report.began if report else 0, patience)
        record.answers = report.answers
        ran_out = session.timed_out or (record.halted and record.halted.outcome == "timeout")
        record.exit = "timeout" if ran_out and report.exit == "stopped" else report.exit
        record.crash = report.crash
        record.seconds = round(report.seconds, 3)
        record.leftovers, record.stretches = report.leftovers, report.stretches
        record.tool_runs, record.interrupts = report.tool_runs, report.interrupts
        record.tools_started = None if agent.is_foreign else report.tools_started
        record.resources = resources_of(record, report)
        record.imports = None if agent.is_foreign else report.imports
        record.stdout = report.stdout.replace(session.token, "[token]")
        record.stderr = report.stderr.replace(session.token, "[token]")
