"""Hold the scripted API against real exchanges: its token estimates, and what it refuses."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from compare.api import recordings, rules
from compare.api.blocks import Block, Image, Other, ToolResult
from compare.api.decode import Decoder
from compare.api.messages import Request
from compare.api.recordings import Recording
from compare.api.usage import tokens_in
from compare.errors import InputError
from compare.store.run import Run, is_run

LARGE = 200  # Tokens. In a smaller request, a few tokens are a large share.
PROMPTS = f"prompts of {LARGE} tokens or more"


@dataclass
class Calibration:
    exchanges: int = 0
    # By group: the estimate over the real count, less one. So 0.1 is 10% too high.
    errors: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    accepted: int = 0
    wrongly_refused: list[str] = field(default_factory=list)
    refused: int = 0
    wrongly_accepted: list[str] = field(default_factory=list)


def load(place: Path) -> list[Recording]:
    """From a live run's folder, a file of recordings, or a folder of such files."""
    if is_run(place):
        return from_run(Run(place))
    paths = [place] if place.is_file() else sorted(place.glob("*.jsonl"))
    found = [recording for path in paths for recording in recordings.read(path)]
    if not found:
        raise InputError(f"{place} holds neither a run nor recordings in .jsonl files.")
    return found


def from_run(run: Run) -> list[Recording]:
    if run.mode != "live":
        raise InputError(f"{run.folder} is a scripted run, so its tokens are our own estimates.")
    found = []
    for trial in run.trials:
        source = f"{trial.scenario}/{trial.agent}.{trial.repeat}"
        for e in run.record(trial).exchanges:
            if e.origin == "model" and e.status and e.request.holds_history:
                usage = e.usage if e.usage_known else None
                found.append(
                    Recording(source, e.n, e.body, e.status, e.reply, usage, headers=e.headers)
                )
    return found


def calibrate(found: list[Recording]) -> Calibration:
    result, decoder = Calibration(len(found)), Decoder()
    for recording in found:
        request = decoder.request(recording.body)
        if not recording.only_counts and not request.options.uses_thread:
            compare_verdicts(recording, request, result)
        real = tokens_in(recording.usage)
        if not real.prompt:
            continue
        for group in groups_of(recording, request):
            result.errors[group].append(request.size / real.prompt - 1)
        reply = decoder.message(recording.reply, request.facts)
        if real.output and reply.blocks and not reply.thinking and is_plain(recording, request):
            result.errors["replies without thinking"].append(reply.size / real.output - 1)
    return result


def compare_verdicts(recording: Recording, request: Request, result: Calibration) -> None:
    """Signatures are left out, since only their maker can check them."""
    ours = rules.first_fault(recording.body, request, recording.headers)
    where = f"{recording.source} #{recording.n}"
    if recording.status == 200:
        result.accepted += 1
        if ours:
            result.wrongly_refused.append(f"{where}: {ours}")
    elif recording.status == 400:
        result.refused += 1
        if not ours and request.size <= request.facts.window:
            result.wrongly_accepted.append(where)


def groups_of(recording: Recording, request: Request) -> list[str]:
    if not is_plain(recording, request):
        return ["prompts with documents, linked images or the API's own tools"]
    if any(isinstance(block, Image) for block in all_blocks(request)):
        return ["prompts with images"]
    if tokens_in(recording.usage).prompt < LARGE:
        return ["smaller prompts"]
    groups = [PROMPTS]
    if is_held_out(recording):
        groups.append(f"{PROMPTS}, held out from the fit")
    if request.facts.tokenizer == "newer":
        groups.append(f"{PROMPTS}, on the newer tokenizer")
    return groups


def is_plain(recording: Recording, request: Request) -> bool:
    """Whether the request shows all that the model read."""
    hides = (
        isinstance(b, Other) or (isinstance(b, Image) and not b.picture)
        for b in all_blocks(request)
    )
    return not any(hides) and not recordings.uses_server_features(recording.body)


def all_blocks(request: Request) -> list[Block]:
    blocks = [block for message in request.messages for block in message.blocks]
    return blocks + [inner for b in blocks if isinstance(b, ToolResult) for inner in b.blocks]


def is_held_out(recording: Recording) -> bool:
    """A third of the sources, picked by their names alone."""
    return hashlib.sha256(recording.source.encode()).digest()[0] % 3 == 0
