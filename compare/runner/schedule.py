"""Run the trials that a run still lacks, several at a time."""

import asyncio
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from typing import Any

from compare.agents.processes.pool import Pool
from compare.gateway import server
from compare.gateway.account import Account
from compare.gateway.spending import Spending
from compare.runner import order
from compare.runner.disk_space import DiskSpace
from compare.runner.options import Progress
from compare.runner.plan import Plan
from compare.runner.trial import TrialRunner
from compare.store import writing
from compare.store.record import Record
from compare.store.result import Trial, TrialKey
from compare.store.run import Run

LIVE_JOBS = 4
WAITING_JOBS = 16  # Scripted trials that only wait on faults, beside those that use a core.


def complete(plan: Plan, run: Run, pool: Pool, progress: Progress | None) -> None:
    """On a thread of its own, so that a notebook's event loop and Ctrl-C both go on working."""
    schedule = Schedule(plan, run, pool, progress)
    with ThreadPoolExecutor(1) as thread:
        loop = asyncio.new_event_loop()
        task = loop.create_task(schedule.run_all())
        try:
            thread.submit(loop.run_until_complete, task).result()
        except KeyboardInterrupt as interrupt:
            kept = f"Finished trials are kept in {run.folder}"
            interrupt.add_note(f"{kept}: add --resume to run the rest.")
            raise
        finally:
            loop.call_soon_threadsafe(task.cancel)
            thread.submit(loop.run_until_complete, loop.shutdown_default_executor())
            thread.submit(loop.close)


class Schedule:
    def __init__(self, plan: Plan, run: Run, pool: Pool, progress: Progress | None) -> None:
        self.plan = plan
        self.run = run
        self.pool = pool
        self.progress: Progress = progress or (lambda *_: None)
        self.keys = order.to_do(plan, run)
        self.total = len(run.planned())
        self.done = self.total - len(self.keys)
        self.disk = DiskSpace(pool.scratch)
        self.spending: Spending | None = None  # Of a live run.
        self.crowded_out: list[TrialKey] = []  # Those that ran while the disk was full.

        # `jobs` trials run at once, and `busy` of them may be using a core.
        if plan.options.jobs or plan.upstream:
            self.jobs = self.busy = plan.options.jobs or LIVE_JOBS
        else:
            self.jobs, self.busy = cores() + WAITING_JOBS, cores() + 1
        self.jobs = min(self.jobs, len(self.keys))

    async def run_all(self) -> None:
        self.progress(None, self.done, self.total)
        async with AsyncExitStack() as stack:
            account = self.open_account(stack)
            stack.callback(asyncio.create_task(self.disk.watch()).cancel)
            gateway = await stack.enter_async_context(server.serving())
            busy = asyncio.Semaphore(self.busy)
            runner = TrialRunner(self.plan, self.pool, gateway, account, busy, self.disk)
            stack.push_async_callback(runner.controls.close)

            work = asyncio.create_task(self.run_trials(runner))
            endings: list[asyncio.Future[Any]] = [work, account.fatal] if account else [work]
            try:
                await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
                if account and account.fatal.done():
                    raise account.fatal.result()
                await work
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None
            finally:
                work.cancel()
                await asyncio.gather(work, return_exceptions=True)

    def open_account(self, stack: AsyncExitStack) -> Account | None:
        if not self.plan.upstream:
            return None
        options = self.plan.options
        self.run.repair_ledger()
        self.spending = Spending(self.run.ledger, options.max_cost, options.token_cap)
        account = Account(self.plan.upstream, self.spending, options.model)
        stack.push_async_callback(account.http.close)
        return account

    async def run_trials(self, runner: TrialRunner) -> None:
        queue = iter(self.keys)
        async with asyncio.TaskGroup() as jobs:
            for _ in range(self.jobs):
                jobs.create_task(self.work_through(queue, runner))
        # One of these may have filled the disk for the others, so each now gets it alone.
        for key in self.crowded_out:
            await self.save(*await runner.run(key))

    async def work_through(self, queue: Iterator[TrialKey], runner: TrialRunner) -> None:
        for key in queue:
            began = time.monotonic()
            trial, record = await runner.run(key)
            if self.jobs > 1 and self.disk.ran_short_since(began):
                self.crowded_out.append(key)
            else:
                await self.save(trial, record)

    async def save(self, trial: Trial, record: Record) -> None:
        if self.spending:
            record.run_spent = self.spending.spent
        stored = await asyncio.to_thread(writing.save, self.run, trial, record, self.plan.blanker)
        self.done += 1
        self.progress(stored, self.done, self.total)


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
