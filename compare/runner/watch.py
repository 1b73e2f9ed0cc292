"""Keep a trial's clock, and end the trial once waiting longer would change nothing."""

import asyncio
import os
import time

from compare.gateway.session import Session
from compare.store.exchange import Exchange
from compare.store.record import Halt

TICK = 0.05
START_SECONDS = 60  # From each prompt to its first request. The scenario's clock waits meanwhile.
GRACE = 6  # Seconds beyond a limit, after which the agent is taken not to keep it.
IDLE_SECONDS = 0.5
MOST_SLOWDOWN = 10


async def watch(session: Session) -> None:
    """Runs until it halts the session, or is cancelled."""
    record = session.record
    running = starting = 0.0
    before = time.monotonic()
    while not session.halted.is_set():
        await asyncio.sleep(TICK)
        now = time.monotonic()
        last = record.exchanges[-1] if record.exchanges else None
        if last and last.prompt == session.script.prompt:
            running, starting = running + now - before, 0
        else:
            starting += (now - before) / slowdown()
        before = now

        if running > record.limits.seconds or starting > max(START_SECONDS, record.limits.seconds):
            session.time_out()
        elif last and not starting and (why := overdue(last, session, now)):
            session.halt(Halt("timeout", "overdue", why))
        elif (
            last and now - last.start > IDLE_SECONDS and (not last.end or code_calls(last, session))
        ):
            session.is_waiting.set()


def slowdown() -> float:
    """How many times longer a start may take, with so many processes waiting for each core."""
    return min(max(os.getloadavg()[0] / (os.cpu_count() or 1), 1), MOST_SLOWDOWN)


def overdue(last: Exchange, session: Session, now: float) -> str | None:
    limits = session.record.limits
    is_stalled = not last.end and last.fault is not None and "stall" in last.fault
    if is_stalled and now - last.start > limits.request_seconds + GRACE:
        return f"It was still waiting for a reply, {GRACE} s past `request_seconds`."
    calls = code_calls(last, session)
    if calls and now - last.end > calls * limits.tool_seconds + GRACE:
        return f"It was still running the model's code, {GRACE} s past `tool_seconds`."
    return None


def code_calls(exchange: Exchange, session: Session) -> int:
    names = [call.name for call in session.record.standard_calls(exchange)]
    return names.count("run_python") if exchange.is_turn else 0
