"""Start an agent once, on a harmless task of our own, before it meets a scenario.

That shows whether it can start and which tools it offers, and it fills Python's bytecode cache.
"""

from pathlib import Path

from compare.errors import InputError
from compare.scenario.format import Step, Task
from compare.scenario.load import Scenario
from compare.store.blanking import Blanker
from compare.store.record import Record

FIRST_LINE, SECOND_LINE = "Say hello to me.", "Please use no tools."
TASK = Task(prompt=[f"{FIRST_LINE}\n{SECOND_LINE}"], script=[Step(say="Hello.", times="forever")])
REHEARSAL = Scenario("rehearsal", Path(), TASK, {})
FEWEST_TRIALS = 3  # For fewer, it would cost more time than it saves.
OUTPUT_SHOWN = 2000
ADVICE = (
    "It must post to ANTHROPIC_BASE_URL + /v1/messages, with ANTHROPIC_API_KEY as its key. It can "
    "read only its own folder, its program's, the files in its command, and those under `reads`. "
    "A hidden file, such as .env, must be named under `reads`."
)


def offered_tools(record: Record) -> list[str] | None:
    """None if no request showed them."""
    requests = [e.request for e in record.exchanges if e.kind == "turn" and e.request.tools]
    return requests[0].tool_names if requests else None


def cannot_start(agent: str, record: Record, blanker: Blanker) -> InputError:
    how = record.crash.detail if record.crash else "It exited."
    if record.exit == "timeout":
        how = "It was still running at the deadline."
    stdout = record.answers[0].output if record.answers else record.stdout
    lines = [f"The agent {agent} never called the Messages API. {how}", ADVICE]
    lines.append(f"Paths that it asked for: {', '.join(record.stray_paths) or 'none'}")
    for name, text in (("stdout", stdout), ("stderr", record.stderr)):
        lines.append(f"Its {name}: {blanker.text(text).strip()[-OUTPUT_SHOWN:] or '(nothing)'}")
    return InputError(blanker.text("\n".join(lines)))
