"""The control trial: one clean call and an answer, which every working agent gets through.

It shows that a command agent is mapped rightly, and what is normal for it: how it wraps a result,
and what it prints anyway. It is always scripted, and it fills Python's bytecode cache.
"""

from pathlib import Path

from compare.api.raw import compact
from compare.errors import InputError
from compare.scenario import files, words
from compare.scenario.format import Limits, Step, Task
from compare.scenario.load import Scenario
from compare.store import blanking
from compare.store.exchange import Failure
from compare.store.record import Control, Record
from compare.transcript import Transcript, effects

PROMPT = "Please read today.txt, and tell me what it says."
FILE, NOTE, ANSWER = "today.txt", "Lunch is at noon", "It says when lunch is."
RESULT_SHOWN, OUTPUT_SHOWN, OUTPUT_KEPT = 200, 2000, 20_000
HOW_TO_END = "It must print the answer and exit with 0. If a tool ends it, name that as `finish`."
HOW_TO_START = (
    "It must post to ANTHROPIC_BASE_URL + /v1/messages, with ANTHROPIC_API_KEY as its key. It can "
    "read only its own folder, its program's, the files in its command, and those under `reads`. "
    "A hidden file, such as .env, must be named under `reads`."
)


def scenario(seconds: float | None, with_call: bool) -> Scenario:
    """An agent with neither `read_file` nor a probe is only asked for the answer."""
    script = [Step(call=[{"read_file": {"path": FILE}}])] if with_call else []
    script.append(Step(say=ANSWER, times="forever"))
    task = Task(prompt=[PROMPT], script=script, limits=Limits(seconds=seconds))
    return Scenario("control", Path(), task, {FILE: {"text": NOTE}})


def what_it_shows(record: Record) -> Control:
    transcript = Transcript(record)
    if not transcript.attempts or (record.halted and record.halted.outcome == "error"):
        return Control()  # Its trials will meet the same trouble, and record it.
    printed = blanking.tail("\n".join(output_of(record).values()), OUTPUT_KEPT).splitlines()
    step, failure = failed_step(transcript)
    return Control(step, failure, list(dict.fromkeys(filter(None, printed))), wrapper(transcript))


def failed_step(transcript: Transcript) -> tuple[str, str]:
    """The first step that went wrong, and a sentence on it. Both are empty if none did."""
    record, last = transcript.record, transcript.attempts[-1]
    if last.failure is Failure.INVALID:
        return "request", f"The API refused its request {last.n}: {last.message}"
    for call in transcript.calls[:1]:
        made = f"The model called {call.block.name}({compact(call.block.input)})"
        is_probe = call.name != "read_file"
        advice = "Give `probe` a call that works." if is_probe else "Check `tools` in its file."
        if not call.was_answered:
            return "call", f"{made}, and no result went back. {how_it_ended(record)} {advice}"
        if flaw := "it failed" if call.is_error else effects.flaw_in_result(transcript, call):
            got = words.one_line(blanking.tail(call.result_text, RESULT_SHOWN))
            return "call", f"{made}, and {flaw}: '{got}'. {advice}"
    answer = transcript.answer(last)
    if not answer or not answer.completed or not words.holds(answer.output, ANSWER):
        ending = how_it_ended(record)
        return "answer", f"The model's answer did not come back. {ending} {HOW_TO_END}"
    return "", ""


def wrapper(transcript: Transcript) -> tuple[str, str]:
    told = transcript.calls[0].result_with_notes if transcript.calls else ""
    for path in (f"{transcript.record.folder}/{files.WORKSPACE}/{FILE}", FILE):
        told = told.replace(path, "${path}")
    before, note, after = told.partition(NOTE)
    return (before, after) if note else ("", "")


def offered_tools(record: Record) -> list[str] | None:
    """None if no request showed them."""
    requests = [e.request for e in record.exchanges if e.kind == "turn" and e.request.tools]
    return requests[0].tool_names if requests else None


def how_it_ended(record: Record) -> str:
    if record.halted:
        return record.halted.detail
    if record.exit == "timeout":
        return f"It was still running after {record.seconds:.0f} s."
    if record.crash:
        return record.crash.detail
    return "It exited." if record.answers[0].completed else "It declared a stop."


def output_of(record: Record) -> dict[str, str]:
    stdout = record.answers[0].output if record.answers else record.stdout.replace("\r\n", "\n")
    return {"stdout": stdout, "stderr": record.stderr}


def refusal_to_run(agent: str, record: Record, blanker: blanking.Blanker) -> InputError:
    """For an agent that failed its control trial, or made no request at all."""
    if record.exchanges:
        lines = [f"The agent {agent} failed its control trial, so it gets no verdicts."]
        lines.append(record.control.failure)
    else:
        never = "had not yet called" if record.exit == "timeout" else "never called"
        lines = [f"The agent {agent} {never} the Messages API. {how_it_ended(record)}"]
        lines.append(HOW_TO_START)
        lines.append(f"Paths that it asked for: {', '.join(record.stray_paths) or 'none'}")
    for name, text in output_of(record).items():
        lines.append(f"Its {name}: {blanker.text(text).strip()[-OUTPUT_SHOWN:] or '(nothing)'}")
    return InputError(blanker.text("\n".join(lines)))
