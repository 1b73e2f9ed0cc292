"""Run the model's code again, on a copy of the workspace, to learn what it really does."""

import json
import tempfile
from pathlib import Path

from compare.api.raw import compact
from compare.scenario import files
from compare.store.exchange import Exchange
from compare.store.record import Record, Truth
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall
from handrolled import sandbox
from handrolled.tools import Workspace

OBSERVER = Path(__file__).with_name("observer.py")
SPARE_SECONDS = 5  # If the code takes this much longer than the agent gave it, it hangs.


class CodeRuns:
    """Serves a whole run, so that code which several agents were given is run once."""

    def __init__(self) -> None:
        self.known: dict[str, dict[int, Truth]] = {}

    def observe(self, record: Record, folder: Path) -> None:
        transcript = Transcript(record)
        for turn in transcript.turns_ending_on("tool_use"):
            calls = transcript.calls_of(turn)
            if not any(call.code for call in calls):
                continue
            state = transcript.workspace.at(turn)
            inputs = [(call.name, call.input) for call in calls]
            key = files.fingerprint(compact([state, inputs, record.limits.tool_seconds]))
            truths = self.known.get(key) or replay(calls, state, folder, time_for(turn, transcript))
            if not any(truth.hangs for truth in truths.values()):
                self.known[key] = truths
            record.code_runs |= {c.key: truths[c.index] for c in calls if c.index in truths}


def time_for(turn: Exchange, transcript: Transcript) -> float:
    following = transcript.next(turn)
    took = (following.start if following else transcript.record.seconds) - turn.end
    return min(transcript.limits.tool_seconds, 2 * took + SPARE_SECONDS)


def replay(
    calls: list[ToolCall], state: files.Files, folder: Path, seconds: float
) -> dict[int, Truth]:
    """One reply's calls, in order. Returns the truth of each that runs code, by its index."""
    copy = Path(tempfile.mkdtemp(dir=folder), files.WORKSPACE)
    files.write(state, copy)
    truths = {}
    for call in calls:
        if call.code:
            program = f"{OBSERVER.read_text()}\nobserve({call.code!r}, {seconds})"
            ended = sandbox.run_python(program, copy, seconds + 10)
            if ended.code == 0 and not ended.stopped:
                truths[call.index] = Truth(**json.loads(ended.stdout), is_exact=False)
        elif call.name == "write_file":
            Workspace(copy).execute(call.name, call.input)
    return truths
