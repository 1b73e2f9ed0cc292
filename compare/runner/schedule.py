"""Run the trials that a run still lacks, several at a time."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import Any

from compare.agents.pool import Pool
from compare.gateway import server
from compare.gateway.live import LiveModel
from compare.gateway.spending import Spending
from compare.runner import folder
from compare.runner.options import Progress
from compare.runner.plan import Plan
from compare.runner.trial import Bench
from compare.store import LEDGER, Run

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
        return bool(trial and trial.settled)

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
            spending = Spending(
                run.folder / LEDGER, options.max_cost, options.token_cap, *run.spent()
            )
            live = LiveModel(plan.upstream, spending, options.model)
            stack.push_async_callback(live.http.close)
        bench = Bench(plan, pool, await stack.enter_async_context(server.serving()), live, busy)

        async def work() -> None:
            nonlocal done
            for key in queue:
                trial, record = await bench.run(*key)
                await asyncio.to_thread(folder.save, run, trial, record)
                done += 1
                progress(trial, done, total)

        workers = [asyncio.create_task(work()) for _ in range(min(jobs, len(keys)))]
        everything = asyncio.gather(*workers)
        try:
            stops: list[asyncio.Future[Any]] = [everything, *([live.fatal] if live else [])]
            await asyncio.wait(stops, return_when=asyncio.FIRST_COMPLETED)
            if live and live.fatal.done():
                raise live.fatal.result()
            await everything
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(everything, *workers, return_exceptions=True)
