"""A trial in ATIF, the trajectory format that Harbor and Inspect AI share."""

from collections.abc import Iterator

from compare.analysis.events import failure_event
from compare.api.blocks import text_of
from compare.api.messages import Request, Tool
from compare.api.raw import Json
from compare.api.usage import Tokens
from compare.store.exchange import Exchange
from compare.store.result import Trial
from compare.store.run import Run
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall
from compare.views import text


def trajectory(run: Run, trial: Trial) -> Json:
    transcript = Transcript(run.record(trial))
    first = (transcript.attempts or transcript.exchanges)[0].request
    steps = [{"step_id": n, **step} for n, step in enumerate(steps_of(transcript, first), 1)]
    totals = {f"total_{key}": n for key, n in metrics(trial.tokens, trial.cost_usd).items()}
    return {
        "schema_version": "ATIF-v1.7",
        "session_id": f"{run.folder.resolve().name}/{trial.scenario}/{trial.agent}.{trial.repeat}",
        "agent": {
            "name": trial.agent,
            "version": run.setup.versions.get(run.specs[trial.agent].package or "", "unknown"),
            "model_name": model_name(trial, run),
            "tool_definitions": [definition(tool) for tool in first.tools],
        },
        "steps": steps,
        "notes": text.mode(run),
        "final_metrics": totals | {"total_steps": len(steps)},
        "extra": {"mode": run.mode, "result": trial.as_json()},
    }


def model_name(trial: Trial, run: Run) -> str:
    """A script's replies must not pass for a model's in someone else's viewer."""
    models = ", ".join(trial.models)
    return models if run.mode == "live" else f"scripted (priced as {models})"


def definition(tool: Tool) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def metrics(tokens: Tokens, cost: float | None) -> Json:
    return {
        "prompt_tokens": tokens.prompt,
        "completion_tokens": tokens.output,
        "cached_tokens": tokens.cache_read,
        "cost_usd": cost,
    }


def steps_of(transcript: Transcript, first: Request) -> Iterator[Json]:
    yield {"source": "system", "message": text_of(first.system.blocks, "\n")}
    prompt = 0
    for exchange in transcript.exchanges:
        if exchange.prompt != prompt:
            prompt = exchange.prompt
            yield {"source": "user", "message": transcript.record.prompts[prompt - 1]}
        elif added := transcript.added_text(exchange):
            yield {"source": "system", "message": added}
        yield request_step(exchange, transcript.calls_of(exchange))


def request_step(exchange: Exchange, calls: list[ToolCall]) -> Json:
    """Whatever was billed is an agent step, so that the steps add up to the totals."""
    extra = {
        "kind": exchange.kind,
        "ending": exchange.ending,
        "status": exchange.status,
        "stop_reason": exchange.stop_reason,
        "fault": exchange.fault,
        "request": exchange.n,
    }
    if exchange.failure and not exchange.usage:
        event = failure_event(exchange)
        return {
            "source": "system",
            "message": f"{event.title} {event.text}".strip(),
            "extra": extra,
        }
    step: Json = {
        "source": "agent",
        "message": exchange.response.text,
        "metrics": metrics(exchange.tokens, exchange.cost_usd),
        "extra": extra,
    }
    if thinking := exchange.response.thinking:
        step["reasoning_content"] = "\n".join(block.text for block in thinking)
    if calls:
        step["tool_calls"] = [tool_call(call) for call in calls]
    if results := [observation(call) for call in calls if call.result]:
        step["observation"] = {"results": results}
    return step


def tool_call(call: ToolCall) -> Json:
    block = call.block
    return {"tool_call_id": block.id, "function_name": block.name, "arguments": block.arguments}


def observation(call: ToolCall) -> Json:
    return {
        "source_call_id": call.block.id,
        "content": call.result.full_text if call.result else "",
        "extra": {"is_error": call.is_error},
    }
