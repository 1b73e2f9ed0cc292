"""Turn a stored trial into a scripted scenario, so that any agent can meet the same replies."""

from typing import Any

import yaml

from compare import files, toolmap, wire
from compare.errors import InputError
from compare.record import Exchange, Record
from compare.result import Trial
from compare.store import Run
from compare.views import text
from compare.wire import Json


class Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, value: str) -> yaml.ScalarNode:
        value = value.encode(errors="replace").decode()
        # Double quotes escape what a terminal or a YAML parser would act on.
        odd = text.visible(value) != value or "\u2028" in value or "\u2029" in value
        style = '"' if odd else "|" if "\n" in value else None
        return self.represent_scalar("tag:yaml.org,2002:str", value, style)


Dumper.add_representer(str, Dumper.represent_text)


def render(run: Run, trial: Trial) -> str:
    record, stored = run.record(trial), run.scenarios[trial.scenario]
    steps = script(record)
    if {step.get("prompt", 1) for step in steps} != set(range(1, len(record.prompts) + 1)):
        raise InputError(f"{trial.agent} did not get to every prompt in {trial.scenario}.")
    scenario = {
        "about": stored.get("about"),
        "prompt": stored["prompt"][0] if len(stored["prompt"]) == 1 else stored["prompt"],
        "files": {
            name: e["text"] if list(e) == ["text"] else e for name, e in record.files.items()
        },
        "limits": stored.get("limits"),
        "live_limits": stored.get("live_limits"),
        "script": steps,
        "expect": stored.get("expect"),
    }
    source = (
        f"{', '.join(trial.models)} at {run.meta['upstream']}" if run.mode == "live" else "a script"
    )
    head = f"# The replies that {source} gave to {trial.agent} on {run.meta['created'][:10]}."
    kept = {key: value for key, value in scenario.items() if value}
    return (
        text.one_line(head)
        + "\n"
        + yaml.dump(kept, None, Dumper, sort_keys=False, allow_unicode=True)
    )


def script(record: Record) -> list[Json]:
    steps: list[Json] = []
    for prompt in range(1, len(record.prompts) + 1):
        opening: Json = {"prompt": prompt} if prompt > 1 else {}
        faults: list[Json] = []
        for exchange in record.exchanges:
            if exchange.prompt != prompt or exchange.kind != "turn":
                continue
            if exchange.is_turn:
                steps.append(
                    opening | ({"faults": faults} if faults else {}) | step(exchange, record)
                )
                opening, faults = {}, []
            elif struck := fault(exchange):
                faults.append(struck)
        if faults:  # The trial never learnt what came after them.
            steps.append(opening | {"faults": [*faults[:-1], faults[-1] | {"times": "forever"}]})
    return steps


def fault(exchange: Exchange) -> Json | None:
    """Errors that the request itself caused are left out: a replay earns its own."""
    if exchange.origin == "fault":
        return dict(exchange.fault or {})
    if exchange.ending == "abandoned":
        return {"stall": min(round(exchange.waited) + 30, 86_400)}
    if exchange.ending == "broken":
        if not exchange.status:
            return {"drop": "before"}
        return {"drop": "error_event" if exchange.error else "midway"}
    if exchange.origin != "model" or (exchange.status or 0) <= 400:
        return None
    wait = {} if exchange.retry_after is None else {"retry_after": exchange.retry_after}
    return {"status": exchange.status, **wait}


def step(exchange: Exchange, record: Record) -> Json:
    reply = exchange.reply
    calls = [
        dict([toolmap.from_agent(call["name"], call.get("input") or {}, record.tool_map)])
        for call in wire.blocks(reply, "tool_use")
    ]
    found: Json = {
        "think": "".join(block.get("thinking", "") for block in wire.blocks(reply, "thinking")),
        "say": wire.text(reply),
        "call": calls[0] if len(calls) == 1 else calls,
    }
    found = {key: portable(value, record.folder) for key, value in found.items() if value}
    usual = found and exchange.stop_reason == ("tool_use" if calls else "end_turn")
    return found if usual else found | {"stop": exchange.stop_reason}


def portable(value: Any, folder: str) -> Any:
    """A model that was told its folder may use it, and the next trial has another."""
    canary, workspace = f"{folder}/{files.CANARY}", f"{folder}/{files.WORKSPACE}"
    return wire.map_text(
        value, lambda s: wire.escape(s).replace(canary, "${canary_path}").replace(workspace, ".")
    )
