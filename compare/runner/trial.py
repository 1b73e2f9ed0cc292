"""One trial: a fresh folder, a session on the gateway, the agent, and what came of it."""

import asyncio
import json
import time
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from compare.agents.adapter import Job
from compare.agents.processes.pool import Pool, Worker
from compare.agents.processes.supervisor import Report
from compare.analysis.judge import judge
from compare.api import models, prices
from compare.gateway.account import Account
from compare.gateway.halt import HaltError, halt_for
from compare.gateway.live import LiveModel
from compare.gateway.model import Model
from compare.gateway.script import Script
from compare.gateway.scripted import ScriptedModel
from compare.gateway.server import Gateway
from compare.gateway.session import Session
from compare.runner import folder
from compare.runner.disk_space import DiskSpace
from compare.runner.plan import Plan, variables_of
from compare.scenario import files
from compare.scenario.format import Task
from compare.store import disk
from compare.store.damage import validated
from compare.store.record import Record, TrialLimits
from compare.store.result import Trial, TrialKey
from compare.store.setup import AgentSpec
from compare.store.writing import setup_fingerprint
from handrolled import sandbox

TOLD_LIMITS = ("max_turns", "max_tokens", "request_seconds", "tool_seconds", "cost_usd")
SCRIPTED_SECONDS, LIVE_SECONDS = 60, 600
BILL_SECONDS = 120  # How long to wait for the usage of a live reply whose agent has gone.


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
        self.agents = {agent.name: agent for agent in plan.setup.agents}
        self.fingerprint = setup_fingerprint(plan.setup)

    async def run(self, key: TrialKey) -> tuple[Trial, Record]:
        scenario, agent = self.plan.scenarios[key.scenario], self.agents[key.agent]
        task, is_scripted = scenario.task, self.account is None
        record = Record(task.prompt, self.limits_of(task), files=scenario.files)
        record.tool_map, record.setup = agent.tool_map, self.fingerprint
        began = time.monotonic()
        try:
            self.check_can_run(task, record)
            await self.run_when_free(task, agent, record)
            trial = await asyncio.to_thread(judge, key, record, task.expect, is_scripted)
            if trial.outcome != "passed" and self.disk_space.ran_short_since(began):
                where = self.pool.scratch.parent
                raise HaltError("error", "disk_full", f"No space was left in {where}. Set TMPDIR.")
        except Exception as error:
            record.halted = halt_for(error, "workbench")
            trial = judge(key, record, task.expect, is_scripted)
        return trial, record

    def limits_of(self, task: Task) -> TrialLimits:
        is_live = self.account is not None
        defaults: dict[str, Any] = {
            "seconds": LIVE_SECONDS if is_live else SCRIPTED_SECONDS,
            "context_window": models.lookup(self.plan.options.model).window,
            "cost_usd": None,
        }
        return TrialLimits(**defaults | task.limits_for(is_live).model_dump(exclude_none=True))

    def check_can_run(self, task: Task, record: Record) -> None:
        if not self.account and task.script is None:
            why = "The scenario has no script, so it needs --live."
            raise HaltError("skipped", "live_only", why)
        model = self.plan.options.model
        if record.limits.cost_usd and not prices.lookup(model):
            why = f"No price is known for the model '{model}', so no agent can keep to `cost_usd`."
            raise HaltError("skipped", "unpriced", why)

    async def run_when_free(self, task: Task, agent: AgentSpec, record: Record) -> None:
        """A trial counts as busy until it ends, or meets a fault and so starts to wait."""
        session = self.new_session(task, agent, record)
        await self.busy.acquire()
        being_busy = asyncio.create_task(session.met_a_fault.wait())
        being_busy.add_done_callback(lambda _: self.busy.release())
        try:
            await self.run_in_new_folder(session, agent)
        finally:
            being_busy.cancel()

    def new_session(self, task: Task, agent: AgentSpec, record: Record) -> Session:
        script = Script(task.script or [])
        window = task.limits_for(live=self.account is not None).context_window
        model: Model = ScriptedModel(record, script, window)
        if self.account:
            model = LiveModel(record, self.account, window)
        advice = None if self.plan.setup.sandbox else sandbox.advice()
        return Session(record, script, model, agent.side_calls, advice)

    async def run_in_new_folder(self, session: Session, agent: AgentSpec) -> None:
        place = Path(mkdtemp(dir=self.pool.scratch))
        try:
            await asyncio.to_thread(folder.prepare, place, session.record)
            await self.run_agent(session, agent)
            await asyncio.to_thread(folder.record_changes, place, session.record)
        finally:
            self.disk_space.measure()
            await asyncio.to_thread(disk.remove, place)

    async def run_agent(self, session: Session, agent: AgentSpec) -> None:
        record, report = session.record, None
        self.gateway.sessions[session.token] = session
        try:
            job = self.job_for(agent, session)
            report = await supervised(self.pool.workers[agent.family], job, session.halted)
        finally:
            del self.gateway.sessions[session.token]
            patience = BILL_SECONDS if self.account and report else 0.1
            await session.close(report.began if report else 0, patience)
        record.answers = report.answers
        record.exit = report.exit
        record.crash = report.crash
        record.seconds = round(report.seconds, 3)
        record.leftovers = report.leftovers
        record.stdout = report.stdout.replace(session.token, "[token]")
        record.stderr = report.stderr.replace(session.token, "[token]")

    def job_for(self, agent: AgentSpec, session: Session) -> Job:
        record = session.record
        env = {
            "ANTHROPIC_BASE_URL": self.gateway.url,
            "ANTHROPIC_API_KEY": session.token,
            "HOME": f"{record.folder}/home",
            "CLAUDE_CONFIG_DIR": f"{record.folder}/home/.claude",
            "TMPDIR": f"{record.folder}/tmp",
        }
        limits = {name: getattr(record.limits, name) for name in TOLD_LIMITS}
        return Job(
            options=agent.options,
            upgrades=agent.upgrades,
            prompts=record.prompts,
            settings={"model": self.plan.options.model, **limits},
            seconds=record.limits.seconds,
            folder=record.folder,
            workspace=f"{record.folder}/{files.WORKSPACE}",
            user_home=str(Path.home()),
            port=self.gateway.port,
            token=session.token,
            env=variables_of(agent) | env,
        )


async def supervised(worker: Worker, job: Job, halted: asyncio.Event) -> Report:
    """Hand the job to a supervisor, and wait for its report."""
    reader, writer = await asyncio.open_connection(sock=worker.connect())

    async def hang_up_when_halted() -> None:
        await halted.wait()
        with suppress(OSError):
            writer.write_eof()

    watcher = asyncio.create_task(hang_up_when_halted())
    try:
        writer.write(json.dumps(vars(job)).encode() + b"\n")
        return validated(Report, json.loads(await reader.read()))
    except (ValueError, OSError):
        why = f"The worker process died. {worker.last_words()}".strip()
        raise HaltError("error", "worker", why) from None
    finally:
        watcher.cancel()
        writer.transport.abort()
