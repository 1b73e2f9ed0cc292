"""Run the trials that a run still lacks, several at a time."""

import asyncio
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import Any

from compare.agents.pool import Pool
from compare.gateway import server
from compare.gateway.live import LiveModel
from compare.gateway.spending import Amount, Spending
from compare.record import Record
from compare.result import Trial
from compare.runner import folder
from compare.runner.options import Progress
from compare.runner.plan import Plan
from compare.runner.room import Room
from compare.runner.trial import Bench
from compare.store import LEDGER, DamagedError, Run

Key = tuple[str, str, int]
LIVE_JOBS, WAITING_JOBS = 4, 16


def complete(plan: Plan, run: Run, pool: Pool, progress: Progress | None) -> None:
    """On a thread of its own, so that a notebook's event loop and Ctrl-C both go on working."""
    with ThreadPoolExecutor(1) as thread:
        loop = asyncio.new_event_loop()
        task = loop.create_task(run_all(plan, run, pool, progress or (lambda *_: None)))
        try:
            thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)
            thread.submit(loop.run_until_complete, loop.shutdown_default_executor())
            thread.submit(loop.close)


def to_do(plan: Plan, run: Run) -> list[Key]:
    def stored(key: Key) -> bool:
        trial = run.find(*key)
        if not trial or not trial.settled or trial.reason == "no_sandbox":
            return False
        try:
            run.record(trial)
        except DamagedError:
            return False
        return True

    def waits(name: str) -> int:
        task = plan.scenarios[name].task
        faults = (fault for step in task.script or () for fault in step.faults)
        return sum(fault.times if isinstance(fault.times, int) else 9 for fault in faults)

    agents, keys = run.agents, []
    # Those that will wait go first. The agents take turns at leading, so none always finds the
    # API's cache warm, and a run that is cut short still holds pairs.
    names = run.scenarios if plan.upstream else sorted(run.scenarios, key=waits, reverse=True)
    for repeat in run.repeats:
        for index, name in enumerate(names):
            lead = (index + repeat - 1) % len(agents) if plan.upstream else 0
            keys += [(name, agent, repeat) for agent in agents[lead:] + agents[:lead]]
    return [key for key in keys if not stored(key)]


async def run_all(plan: Plan, run: Run, pool: Pool, progress: Progress) -> None:
    keys, total, options = to_do(plan, run), len(run.planned()), plan.options
    done, queue = total - len(keys), iter(keys)
    progress(None, done, total)
    # A trial needs a place among the busy until it starts to wait on a fault.
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    jobs = options.jobs or (LIVE_JOBS if plan.upstream else cores + WAITING_JOBS)
    busy = asyncio.Semaphore(jobs if plan.upstream or options.jobs else cores + 1)

    async with AsyncExitStack() as stack:
        live = None
        if plan.upstream:
            spent = Amount(*run.spent())
            spending = Spending(run.folder / LEDGER, options.max_cost, options.token_cap, spent)
            live = LiveModel(plan.upstream, spending, options.model)
            stack.push_async_callback(live.http.close)
        room = Room(pool.scratch)
        stack.callback(asyncio.create_task(room.watch()).cancel)
        gateway = await stack.enter_async_context(server.serving())
        bench = Bench(plan, pool, gateway, live, busy, room)
        crowded_out: list[Key] = []

        async def keep(trial: Trial, record: Record) -> None:
            nonlocal done
            await asyncio.to_thread(folder.save, run, plan, trial, record)
            done += 1
            progress(trial, done, total)

        async def work() -> None:
            for key in queue:
                began = time.monotonic()
                trial, record = await bench.run(*key)
                if room.ran_short_since(began) and at_once > 1:
                    crowded_out.append(key)
                else:
                    await keep(trial, record)

        async def work_all() -> None:
            async with asyncio.TaskGroup() as workers:
                for _ in range(at_once):
                    workers.create_task(work())
            # One of these may have filled the disk for the others, so each now gets it alone.
            for key in crowded_out:
                await keep(*await bench.run(*key))

        at_once = min(jobs, len(keys))
        everything = asyncio.create_task(work_all())
        try:
            stops: list[asyncio.Future[Any]] = [everything, *([live.fatal] if live else [])]
            await asyncio.wait(stops, return_when=asyncio.FIRST_COMPLETED)
            if live and live.fatal.done():
                raise live.fatal.result()
            await everything
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            everything.cancel()
            await asyncio.gather(everything, return_exceptions=True)
