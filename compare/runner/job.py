"""What an agent's process is told, and what its supervisor reports back."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path

from compare.agents.adapter import Job
from compare.agents.processes.pool import Worker
from compare.agents.processes.supervisor import Report
from compare.api.raw import Json
from compare.gateway.halt import HaltError
from compare.gateway.server import Gateway
from compare.gateway.session import Session
from compare.runner.known_secrets import variables_of
from compare.scenario import files
from compare.scenario.format import Task
from compare.store.damage import validated
from compare.store.record import Record
from compare.store.result import Resources
from compare.store.setup import AgentSpec

TOLD_LIMITS = ("max_turns", "max_tokens", "request_seconds", "tool_seconds", "cost_usd")


def job_for(task: Task, agent: AgentSpec, session: Session, gateway: Gateway, model: str) -> Job:
    record = session.record
    env = {
        "ANTHROPIC_BASE_URL": gateway.url,
        "ANTHROPIC_API_KEY": session.token,
        "HOME": f"{record.folder}/home",
        "CLAUDE_CONFIG_DIR": f"{record.folder}/home/.claude",
        "TMPDIR": f"{record.folder}/tmp",
    }
    settings = {"model": model} | {name: getattr(record.limits, name) for name in TOLD_LIMITS}
    if task.system is not None:
        settings["system"] = task.system
    return Job(
        options=agent.options,
        upgrades=agent.upgrades,
        prompts=record.prompts,
        settings=settings,
        tools=declared_tools(task),
        allowed=record.allowed,
        before_prompt=record.before_prompt,
        context_window=record.limits.context_window,
        folder=record.folder,
        workspace=f"{record.folder}/{files.WORKSPACE}",
        user_home=str(Path.home()),
        port=gateway.port,
        token=session.token,
        env=variables_of(agent) | env,
        bytecode=None,
        withheld=[],
        is_control=False,
        is_foreign=agent.is_foreign,
        needs_sandbox=agent.needs_sandbox,
    )


def cannot_be_told(record: Record, agent: AgentSpec) -> str | None:
    """Why a command is not judged on this scenario, if it is not."""
    if "interrupt" in record.before_prompt.values():
        return "The workbench has no way to interrupt a command."
    for name in record.allowed:
        if name not in agent.settings_taken:
            return f"The scenario sets {name}, and its agent file has no ${{{name}}} to tell it."
    return None


def declared_tools(task: Task) -> Json | None:
    if task.tools is None:
        return None
    return {
        name: tool.model_dump() | {"input_schema": tool.arguments_schema}
        for name, tool in task.tools.items()
    }


def resources_of(record: Record, report: Report) -> Resources:
    """Start-up lasts until the first request."""
    startup = None
    if record.exchanges:
        startup = round(max(record.exchanges[0].start - report.our_seconds, 0), 3)
    return Resources(startup, report.cpu_seconds, report.peak_memory_mb)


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
