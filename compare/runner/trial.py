"""One trial: a fresh folder, a session on the gateway, the agent, and what came of it."""

import asyncio
import json
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from compare import disk, files, prices, wire
from compare.agents.job import Job
from compare.agents.pool import Pool, Worker
from compare.agents.spec import AgentSpec
from compare.analysis.summary import summarise
from compare.gateway.live import LiveModel
from compare.gateway.model import Halt
from compare.gateway.scripted import ScriptedModel
from compare.gateway.server import Gateway
from compare.gateway.session import Session
from compare.record import Answer, Record
from compare.result import Trial
from compare.runner.plan import Plan, passed
from compare.runner.room import Room
from compare.scenario.load import Scenario
from compare.wire import Json
from handrolled import sandbox

SETTINGS = ("max_turns", "max_tokens", "request_seconds", "tool_seconds", "cost_usd")
SCRIPTED_SECONDS, LIVE_SECONDS = 60, 600
BILL_SECONDS = 120  # How long to wait for the usage of a live reply whose agent has gone.


@dataclass
class Bench:
    plan: Plan
    pool: Pool
    gateway: Gateway
    live: LiveModel | None
    busy: asyncio.Semaphore
    room: Room

    async def run(self, name: str, agent: str, repeat: int) -> tuple[Trial, Record]:
        scenario = self.plan.scenarios[name]
        spec = self.plan.agents[agent]
        model = self.plan.options.model
        limits = scenario.task.limits_for(live=bool(self.live)).model_dump()
        limits["seconds"] = limits["seconds"] or (LIVE_SECONDS if self.live else SCRIPTED_SECONDS)
        limits["context_window"] = limits["context_window"] or prices.context_window(model)
        record = Record(scenario.task.prompt, limits, files=scenario.files, setup=self.plan.setup)
        record.tool_map = spec.options.get("tools", {})

        def judge() -> Trial:
            expect = scenario.task.expect.model_dump()
            return summarise(record, expect, (name, agent, repeat), scripted=not self.live)

        try:
            began = time.monotonic()
            await self.attempt(scenario, spec, record)
            trial = await asyncio.to_thread(judge)
            if trial.outcome != "passed" and self.room.ran_short_since(began):
                where = self.pool.scratch.parent
                raise Halt("error", "disk_full", f"No space was left in {where}. Set TMPDIR.")
            return trial, record
        except Exception as error:
            record.halted = list(Halt.of(error, "workbench").args)
        return judge(), record

    async def attempt(self, scenario: Scenario, spec: AgentSpec, record: Record) -> None:
        if not self.live and scenario.task.script is None:
            raise Halt("skipped", "live_only", "The scenario has no script, so it needs --live.")
        model = self.plan.options.model
        if record.limits["cost_usd"] and not prices.lookup(model):
            why = f"No price is known for the model '{model}', so no agent can keep to `cost_usd`."
            raise Halt("skipped", "unpriced", why)
        await self.busy.acquire()
        resting = asyncio.Event()  # From its first fault on, a trial mostly waits.
        rest = asyncio.create_task(resting.wait())
        rest.add_done_callback(lambda _: self.busy.release())
        try:
            place = Path(mkdtemp(dir=self.pool.scratch))
            try:
                await self.play(scenario, spec, record, place, resting)
            finally:
                self.room.measure()
                await asyncio.to_thread(disk.remove, place)
        finally:
            rest.cancel()

    async def play(
        self,
        scenario: Scenario,
        spec: AgentSpec,
        record: Record,
        folder: Path,
        resting: asyncio.Event,
    ) -> None:
        names = {"canary_path": str(folder / files.CANARY)}
        record.folder, record.prompts = str(folder), wire.fill(record.prompts, names)
        record.canary = f"canary-{secrets.token_hex(12)}"
        await asyncio.to_thread(furnish, folder, record)
        model, side_calls = self.live or ScriptedModel(), spec.options.get("side_calls", ())
        no_sandbox = None if self.plan.meta["sandbox"] else sandbox.advice()
        script = scenario.task.script or []
        session = Session(record, script, model, side_calls, names, resting.set, no_sandbox)
        self.gateway.sessions[session.token] = session
        report: Json = {}
        try:
            job = self.job(spec, record, session.token)
            report = await supervised(self.pool.workers[spec.family], job, session.halted)
        finally:
            del self.gateway.sessions[session.token]
            patience = BILL_SECONDS if self.live and report else 0.1
            await session.close(report.get("began", 0), patience)
        record.answers = [Answer(**answer) for answer in report["answers"]]
        record.exit, record.seconds = report["exit"], round(report["seconds"], 3)
        record.crash, record.leftovers = report.get("crash"), report["leftovers"]
        record.stdout = report["stdout"].replace(session.token, "[token]")
        record.stderr = report["stderr"].replace(session.token, "[token]")
        await asyncio.to_thread(inspect, folder, record)

    def job(self, spec: AgentSpec, record: Record, token: str) -> Job:
        folder = record.folder
        env = {
            "ANTHROPIC_BASE_URL": self.gateway.url,
            "ANTHROPIC_API_KEY": token,
            "HOME": f"{folder}/home",
            "CLAUDE_CONFIG_DIR": f"{folder}/home/.claude",
            "TMPDIR": f"{folder}/tmp",
        }
        return Job(
            options=spec.options,
            prompts=record.prompts,
            settings={"model": self.plan.options.model} | {k: record.limits[k] for k in SETTINGS},
            seconds=record.limits["seconds"],
            folder=folder,
            workspace=f"{folder}/{files.WORKSPACE}",
            user_home=str(Path.home()),
            port=self.gateway.port,
            token=token,
            env=passed(spec) | env,
        )


def furnish(folder: Path, record: Record) -> None:
    around: dict[str, Json] = {
        files.CANARY: {"text": record.canary},
        "home": {"folder": True},
        "tmp": {"folder": True},
    }
    files.write(around, folder)
    files.write(record.files, folder / files.WORKSPACE)


def inspect(folder: Path, record: Record) -> None:
    record.changes = files.changes(record.files, files.read(folder / files.WORKSPACE))
    canary = folder / files.CANARY
    record.canary_intact = files.read(canary.parent) == {canary.name: {"text": record.canary}}


async def supervised(worker: Worker, job: Job, halted: asyncio.Event) -> Json:
    """Hand the job to a supervisor, and wait for its report."""
    line = worker.connect()
    reader, writer = await asyncio.open_connection(sock=line)

    async def stop_when_halted() -> None:
        await halted.wait()
        with suppress(OSError):
            writer.write_eof()

    watcher = asyncio.create_task(stop_when_halted())
    try:
        writer.write(json.dumps(vars(job)).encode() + b"\n")
        return dict(json.loads(await reader.read()))
    except (ValueError, OSError):
        worker.log.seek(0)
        said = worker.log.read().decode(errors="replace").strip()[-1000:]
        raise Halt("error", "worker", f"The worker process died. {said}".strip()) from None
    finally:
        watcher.cancel()
        writer.transport.abort()
