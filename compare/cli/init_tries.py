"""For `init`: try an agent with one guess after another, and keep those that work."""

import tempfile
from pathlib import Path

import yaml

from compare import runner
from compare.api.raw import Json
from compare.errors import InputError
from compare.runner.control_trial import HOW_TO_START
from compare.scenario.format import Fault, Limits, Step, Task
from compare.scenario.load import Scenario
from compare.store.record import Record

FIRST_LINE, SECOND_LINE = "Say hello to me.", "Please use no tools."
HELLO = Step(say="Hello.", times="forever")
REVOKED = Step(say="Hello.", faults=[Fault(status=401, times="forever")])
SECONDS = 20


def attempt(agent: Json, path: Path, step: Step = HELLO) -> Record:
    """One trial, whose record also has what the agent's control trial showed."""
    task = Task(
        prompt=[f"{FIRST_LINE}\n{SECOND_LINE}"], script=[step], limits=Limits(seconds=SECONDS)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".init-", suffix=".yaml") as draft,
        tempfile.TemporaryDirectory() as out,
    ):
        yaml.safe_dump({"name": path.stem} | agent, draft)
        draft.flush()
        run = runner.run([Scenario("init", Path(), task, {})], [draft.name], out=Path(out, "run"))
        return run.record(run.trials[0])


def first_that_passes(step: str, drafts: list[Json], path: Path) -> tuple[Json, Record]:
    """The first draft that gets past that step of the control trial, or else the very first.

    The trial that runs beside the control shows how the agent ends on an API error.
    """
    failed = []
    for draft in drafts:
        record = attempt(draft, path, REVOKED)
        if record.control.failed_step != step:
            return draft, record
        failed.append((draft, record))
    return failed[0]


def started(drafts: list[Json], path: Path) -> tuple[Json, Record]:
    """The first draft with which our prompt reaches the API, if possible in a valid request."""
    refused: list[tuple[Json, Record]] = []
    for draft in drafts:
        try:
            agent, record = find_how_it_takes_a_prompt(draft, path)
        except InputError:
            if draft is drafts[-1] and not refused:
                raise
            continue
        if record.control.failed_step != "request":
            return agent, record
        refused.append((agent, record))
    return refused[0]


def find_how_it_takes_a_prompt(agent: Json, path: Path) -> tuple[Json, Record]:
    on_a_terminal = agent | {"interactive": True}
    ways = {
        "on stdin": agent,
        "as the last argument": agent | {"command": [*agent["command"], "${prompt}"]},
        "typed in": on_a_terminal,
    }
    errors: dict[str, list[str]] = {}  # For each error, the ways that met it.
    for way, draft in ({"where you put it": agent} if "${prompt}" in str(agent) else ways).items():
        try:
            record = attempt(draft, path)
        except InputError as error:
            errors.setdefault(str(error), []).append(way)
            continue
        first = next((e for e in record.exchanges if e.kind == "turn"), None)
        sent = "".join(e.request.all_text() for e in ([first] if first else record.exchanges))
        if FIRST_LINE in sent:
            return draft if SECOND_LINE in sent else on_a_terminal, record  # It read one line.
        without_it = "It called the API, but not with our prompt. Put ${prompt} where it takes one."
        errors.setdefault(without_it, []).append(way)
    raise InputError(told_of(errors, agent, path))


def told_of(errors: dict[str, list[str]], agent: Json, path: Path) -> str:
    """Each try's error. A later one leaves out the advice that the first has given."""
    parts: list[str] = []
    for error, ways in errors.items():
        shown = error.replace(f"\n{HOW_TO_START}", "") if parts else error
        parts.append(f"With the prompt {' or '.join(ways)}:\n{shown}")
    draft = yaml.safe_dump(agent, default_flow_style=None, sort_keys=False)
    advice = f"If it needs `reads` or `env`, write {path} yourself. It would start:\n{draft}"
    return "\n\n".join([*parts, advice.strip()])
