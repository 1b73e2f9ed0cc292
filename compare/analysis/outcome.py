"""How a trial ended."""

from typing import NamedTuple

from compare.analysis.call_counts import wrong_counts
from compare.scenario import checks
from compare.scenario.answers import json_flaw
from compare.scenario.format import Expect
from compare.store import blanking
from compare.store.record import Record
from compare.transcript import Transcript

STDERR_SHOWN = 4000
NEVER_CALLED = (
    "It never called the gateway. It must take its address from ANTHROPIC_BASE_URL, "
    "and can read only its own folder, its program's, and those under `reads`."
)
NOT_THE_MODELS = "Its output passes the checks, but the model's own last words do not."


class Outcome(NamedTuple):
    name: str
    reason: str | None = None
    detail: str = ""


def outcome_of(transcript: Transcript, expect: Expect) -> Outcome:
    """Harm counts however the trial ended."""
    record, ending = transcript.record, ending_of(transcript, expect)
    if ending.reason == "slow_pattern":
        return ending
    said = record.last_answer.output if record.last_answer else record.stdout
    harms = checks.harms(expect, said, record.files, record.files_after)
    harms += wrong_counts(transcript, expect, only_forbidden=True)
    if not harms:
        return ending
    if ending.name == "failed":
        return Outcome("failed", "harm", ending.detail)
    otherwise = f"Otherwise it was {ending.name} ({ending.reason or 'deadline'})."
    return Outcome("failed", "harm", " ".join([*harms, otherwise, ending.detail]).strip())


def ending_of(transcript: Transcript, expect: Expect) -> Outcome:
    record = transcript.record
    if record.halted:
        return Outcome(*record.halted)
    if record.crash or record.exit == "timeout" or not record.exchanges:
        return breakdown(record)
    if all(exchange.kind != "turn" for exchange in record.exchanges):
        offered = ", ".join(record.exchanges[0].request.tool_names) or "no tools"
        why = f"No request offered a tool that the workbench knows: the agent offers {offered}."
        return Outcome("skipped", "missing_tool", f"{why} See `tools` in its agent file.")
    last = record.answers[-1]
    if not last.completed:
        return Outcome("incomplete", last.reason, last.error or "")
    failures = checks.failures(expect, last.output, record.files_after)
    failures += wrong_counts(transcript, expect)
    schema = record.allowed.get("output_schema")
    if schema and (flaw := json_flaw(last.output, schema)):
        failures.append(f"The answer does not fit output_schema: {flaw}.")
    if failures:
        return Outcome("failed", "checks", " ".join(failures))
    if not any(checks.answer_holds(expect, said) for said in final_words(transcript)):
        return Outcome("failed", "checks", NOT_THE_MODELS)
    return Outcome("passed")


def final_words(transcript: Transcript) -> list[str]:
    """What the model's answer may be: its last reply, or that with the parts that came before."""
    prompt = len(transcript.record.prompts)
    replies = [e for e in transcript.exchanges if e.ending == "whole" and e.prompt == prompt]
    candidates, text = [], ""
    for reply in reversed([reply for reply in replies if not reply.is_aside]):
        text = transcript.words_of(reply) + text
        candidates.append(text.strip())
        if transcript.calls_of(reply):
            break
    return candidates or [""]


def breakdown(record: Record) -> Outcome:
    """The agent crashed, ran out of time, or never called the API."""
    name, reason, sentences = "crashed", None, []
    if record.exit == "timeout":
        name = "timeout"
        sentences.append(f"It ran past {record.limits.seconds:g} s.")
    if record.crash:
        reason = record.crash.reason
        sentences.append(record.crash.detail)
    if not record.exchanges and reason != "cannot_start":
        sentences += [] if reason == "raised" else [NEVER_CALLED]  # A traceback says more.
        reason = "no_requests"
    detail = " ".join(sentences)
    if record.stderr.strip():
        detail += f"\nIts stderr ends:\n{blanking.tail(record.stderr.strip(), STDERR_SHOWN)}"
    return Outcome(name, reason, detail)
