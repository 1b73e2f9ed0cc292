"""A trial in ATIF, the trajectory format that Harbor and Inspect AI share."""

from collections import defaultdict

from compare import tokens, wire
from compare.analysis.events import outcome
from compare.analysis.trace import ToolCall, Trace, added_text
from compare.record import Exchange
from compare.result import Trial
from compare.store import Run
from compare.views import text
from compare.wire import Json


def trajectory(run: Run, trial: Trial) -> Json:
    trace = Trace(run.record(trial))
    first = (trace.main or trace.record.exchanges)[0].body
    calls: dict[int, list[ToolCall]] = defaultdict(list)
    for call in trace.calls:
        calls[call.turn.n].append(call)

    steps: list[Json] = [
        {"source": "system", "message": wire.text({"content": first.get("system")}, "\n")}
    ]
    prompt = 0
    for exchange in trace.record.exchanges:
        if exchange.prompt != prompt:
            prompt = exchange.prompt
            steps.append({"source": "user", "message": trace.record.prompts[prompt - 1]})
        elif added := added_text(exchange, trace.record):
            steps.append({"source": "system", "message": added})
        steps.append(step(exchange, calls[exchange.n], trace))

    spec, versions = run.specs[trial.agent], run.meta["versions"]
    package = {"handrolled": "agent-compare", "sdk": "claude-agent-sdk"}.get(spec["family"])
    return {
        "schema_version": "ATIF-v1.7",
        "session_id": f"{run.folder.resolve().name}/{trial.scenario}/{trial.agent}.{trial.repeat}",
        "agent": {
            "name": trial.agent,
            "version": versions.get(package, "unknown"),
            "model_name": model_name(", ".join(trial.models), run),
            "tool_definitions": [function(tool) for tool in wire.tools(first).values()],
        },
        "steps": [{"step_id": n, **item} for n, item in enumerate(steps, 1)],
        "notes": text.mode(run),
        "final_metrics": {
            f"total_{key}": n for key, n in metrics(vars(trial.tokens), trial.cost_usd).items()
        }
        | {"total_steps": len(steps)},
        "extra": {"mode": run.mode, "result": trial.as_json()},
    }


def model_name(model: str, run: Run) -> str:
    """A script's replies must not pass for a model's in someone else's viewer."""
    return model if run.mode == "live" else f"scripted (priced as {model})"


def function(tool: Json) -> Json:
    described = {"name": tool.get("name"), "description": tool.get("description", "")}
    return {
        "type": "function",
        "function": described | {"parameters": tool.get("input_schema", {})},
    }


def metrics(counts: Json, cost: float | None) -> Json:
    return {
        "prompt_tokens": tokens.prompt_size(counts),
        "completion_tokens": counts["output"],
        "cached_tokens": counts["cache_read"],
        "cost_usd": cost,
    }


def step(exchange: Exchange, calls: list[ToolCall], trace: Trace) -> Json:
    """Whatever was billed is an agent step, so that the steps add up to the totals."""
    extra = {
        key: getattr(exchange, key) for key in ("kind", "ending", "status", "stop_reason", "fault")
    }
    extra["request"] = exchange.n
    if not exchange.usage and exchange.ending != "whole":
        event = outcome(exchange, trace)
        return {
            "source": "system",
            "message": f"{event.title} {event.text}".strip(),
            "extra": extra,
        }
    found: Json = {
        "source": "agent",
        "message": wire.text(exchange.reply),
        "metrics": metrics(tokens.billed(exchange.usage), exchange.cost_usd),
        "extra": extra,
    }
    if thinking := wire.blocks(exchange.reply, "thinking"):
        found["reasoning_content"] = "\n".join(block.get("thinking", "") for block in thinking)
    if calls:
        found["tool_calls"] = [
            {
                "tool_call_id": c.block["id"],
                "function_name": c.block["name"],
                "arguments": c.block.get("input") or {},
            }
            for c in calls
        ]
    if results := [call for call in calls if call.result]:
        observed = [
            {
                "source_call_id": c.block["id"],
                "content": wire.text(c.result, "\n"),
                "extra": {"is_error": c.failed},
            }
            for c in results
        ]
        found["observation"] = {"results": observed}
    return found
