"""Turn a stored trial into a scripted scenario, so that any agent can meet the same replies."""

from collections.abc import Iterator
from typing import Any

import yaml

from compare.api.blocks import text_of
from compare.api.raw import Json, map_text
from compare.errors import InputError
from compare.scenario import files, placeholders
from compare.scenario.own_tools import schema_in
from compare.scenario.tools import STANDARD, Call, known_as
from compare.store.exchange import Exchange, Failure
from compare.store.result import Trial
from compare.store.run import Run
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall
from compare.views import text
from compare.views.exports import recorded
from handrolled.own_tools import schema_mistakes

SPARE_SECONDS = 30  # A replayed stall lasts this much longer than the agent waited.
LONGEST_STALL = 86_400


class Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, value: str) -> yaml.ScalarNode:
        value, style = value.encode(errors="replace").decode(), None
        # Double quotes escape what a terminal or a YAML parser would act on.
        if text.visible(value) != value or "\u2028" in value or "\u2029" in value:
            style = '"'
        elif "\n" in value:
            style = "|"
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)


Dumper.add_representer(str, Dumper.represent_text)


def render(run: Run, trial: Trial) -> str:
    record, stored = run.record(trial), run.scenarios[trial.scenario]
    transcript, script = Transcript(record), []
    own = {key: stored.get(key) for key in ("system", "tools")}
    if run.specs[trial.agent].is_foreign:
        own = recorded.prompt_and_tools(transcript)
    for prompt in range(1, len(record.prompts) + 1):
        steps = list(steps_for(prompt, transcript, own["tools"]))
        if not steps:
            raise InputError(f"{trial.agent} did not get to every prompt in {trial.scenario}.")
        if prompt > 1:
            steps[0] = {"prompt": prompt} | steps[0]
        script += steps
    scenario = {
        "about": stored.get("about"),
        "prompt": one_or_list(stored["prompt"]),
        **own,
        "files": {name: shortest_form(entry) for name, entry in record.files.items()},
        "settings": stored.get("settings"),
        "before_prompt": stored.get("before_prompt"),
        "limits": stored.get("limits"),
        "live_limits": stored.get("live_limits"),
        "script": script,
        "expect": stored.get("expect"),
    }
    kept = {key: value for key, value in scenario.items() if value or own.get(key) is not None}
    written = yaml.dump(kept, None, Dumper, sort_keys=False, allow_unicode=True)
    return f"{text.one_line(heading(run, trial))}\n{written}"


def heading(run: Run, trial: Trial) -> str:
    source = "a script"
    if run.mode == "live":
        source = f"{', '.join(trial.models)} at {run.setup.upstream}"
    return f"# The replies that {source} gave to {trial.agent} on {run.setup.created[:10]}."


def one_or_list(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else items


def shortest_form(entry: files.Entry) -> Any:
    return entry["text"] if list(entry) == ["text"] else entry


def steps_for(prompt: int, transcript: Transcript, declared: Json | None) -> Iterator[Json]:
    faults: list[Json] = []
    for exchange in transcript.attempts:
        if exchange.prompt != prompt:
            continue
        if exchange.is_turn:
            step = step_for(exchange, transcript, declared)
            if replies := transcript.child_turns(exchange):
                step["child"] = [child_step(reply, transcript) for reply in replies]
            yield {"faults": faults} | step if faults else step
            faults = []
        elif fault := fault_for(exchange):
            faults.append(fault)
    if faults:  # The trial never learnt what came after them.
        yield {"faults": [*faults[:-1], faults[-1] | {"times": "forever"}]}


def fault_for(exchange: Exchange) -> Json | None:
    """Errors that the request itself caused are left out: a replay earns its own."""
    if exchange.origin == "fault":
        return exchange.fault
    match exchange.failure:
        case Failure.UNANSWERED:
            return {"stall": min(round(exchange.waited) + SPARE_SECONDS, LONGEST_STALL)}
        case Failure.BROKEN if not exchange.status:
            return {"drop": "before"}
        case Failure.BROKEN:
            return {"drop": "error_event" if exchange.error else "midway"}
        case Failure.RATE_LIMITED | Failure.OVERLOADED | Failure.FATAL:
            fault = {"status": exchange.status, "retry_after": exchange.retry_after}
            return {key: value for key, value in fault.items() if value is not None}
    return None


def step_for(turn: Exchange, transcript: Transcript, declared: Json | None) -> Json:
    made, following = transcript.calls_of(turn), transcript.next_turn(turn)
    if made and following and following.request.options.resume_token:
        made = [*made[:-1], *transcript.calls_of(following)[:1]]  # The cut call, once it was whole.
    calls = [as_written(call, declared or {}) for call in made]
    said = transcript.words_of(turn)
    if turn.request.options.resume_token:  # Its reply repeats the block that was cut.
        cut = [earlier.response for earlier in transcript.turns if earlier.n < turn.n][-1:]
        said = said.removeprefix(text_of(block for reply in cut for block in reply.blocks[-1:]))
    parts: Json = {"think": "".join(block.text for block in turn.response.thinking)}
    if declared is None or all(is_right(call, declared) for call in calls):
        parts |= {"say": said, "call": one_or_list([{call.name: call.input} for call in calls])}
    else:  # `check` would refuse these as a `call`.
        uses = [{"type": "tool_use", "name": call.name, "input": call.input} for call in calls]
        parts["blocks"] = [{"type": "text", "text": said}, *uses] if said else uses
    folder = transcript.record.folder
    step = {key: portable(value, folder) for key, value in parts.items() if value}
    usual_stop = "tool_use" if calls else "end_turn"
    has_finished = bool(turn.response.calls) and not calls  # Through its finishing tool.
    if not step or (turn.stop_reason != usual_stop and not has_finished):
        step["stop"] = turn.stop_reason
    return step


def child_step(reply: Exchange, transcript: Transcript) -> Json:
    calls = transcript.record.standard_calls(reply)
    parts = {"say": reply.response.text, "call": [{call.name: call.input} for call in calls]}
    return {key: portable(v, transcript.record.folder) for key, v in parts.items() if v}


def as_written(call: ToolCall, declared: Json) -> Call:
    """In the agent's own terms if the scenario declares that tool, or else in the standard ones."""
    name = known_as(call.block.name, declared, call.turn.request.tool_names)
    is_own = name in declared and name not in STANDARD
    return Call(name, call.block.arguments) if is_own else Call(call.name, call.input)


def is_right(call: Call, declared: Json) -> bool:
    if call.name not in declared:
        return False
    return call.name in STANDARD or not schema_mistakes(schema_in(declared[call.name]), call.input)


def portable(value: Any, folder: str) -> Any:
    """A model that was told its folder may use it, and the next trial has another."""

    def moved(words: str) -> str:
        words = placeholders.escape(words).replace(f"{folder}/{files.CANARY}", "${canary_path}")
        return words.replace(f"{folder}/{files.WORKSPACE}", ".")

    return map_text(value, moved)
