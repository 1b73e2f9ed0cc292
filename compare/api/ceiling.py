"""The most that the API can bill for a request, worked out before the request is sent."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from compare.api import models, prices, terms
from compare.api.raw import Json, kind_of, objects
from compare.api.usage import billed_parts, tokens_in

ADDED_BY_API = 1_000  # Tokens of its own, chiefly the tool-use prompt.
BUILT_IN_TOOL = 2_000  # The definition of a tool such as `bash_20250124`.
IMAGE = 5_000  # However small its file is.
SERVER_ROUNDS = 10  # How often the API asks the model, when it runs tools itself.
CLIENT_TOOLS = ("custom", "bash", "text_editor", "computer", "memory")
# The tools that the API runs itself: those that cost only tokens, and those that cost for each use.
TOKEN_TOOLS = ("web_fetch", "tool_search", "mcp_toolset", "browser", "wait")
METERED_TOOLS = ("web_search", "advisor")
DEAREST_REGION = "us"  # A workspace may have it as its default.


class NoCeilingError(Exception):
    """Nothing that we know of bounds what this request can cost."""


@dataclass
class Past:
    """What a trial's earlier replies show of the tokens that a request's bytes do not."""

    longest: int = 0  # The largest exchange, for history that the API holds.
    thinking: dict[str, int] = field(default_factory=dict)  # Its reply's output, by signature.


def most_usage(body: Json, size: int, past: Past) -> Json:
    """The largest usage, with one item of `iterations` for each model that may work on it."""
    if body.get("fallbacks") and not isinstance(body["fallbacks"], list):
        raise NoCeilingError("it lets the API choose its `fallbacks`. List them instead")
    nested = list(objects_in(body))
    parts = []
    for attempt in terms.attempts(body):
        attempt["model"] = str(attempt["model"])
        attempt["inference_geo"] = attempt["inference_geo"] or DEAREST_REGION
        parts.append(most_for(attempt, body, nested, size, past))
        for tool in objects(body.get("tools")):
            parts += most_for_tool(tool, attempt, nested)
    for part in parts:
        if prices.lookup(part["model"]) and prices.factor(part["model"], part) is None:
            asked = f"speed {part['speed'] or 'standard'} in the region {part['inference_geo']}"
            raise NoCeilingError(f"no price is known for {part['model']} at the {asked}")
    return {"iterations": parts}


def most_for(attempt: Json, body: Json, nested: list[Json], size: int, past: Past) -> Json:
    """`nested` holds each object in the body, at any depth, and `size` is the body's bytes."""
    model = models.lookup(attempt["model"])
    kinds = [str(item.get("type")) for item in nested]
    tools = [kind_of(tool) for tool in objects(body.get("tools"))]

    # No token is shorter than a byte.
    prompt = size + ADDED_BY_API + IMAGE * kinds.count("image")
    prompt += BUILT_IN_TOOL * (len(tools) - tools.count("custom"))
    if "thread" in body or "resumption" in body:  # The API holds the history.
        prompt += past.longest
    window = max(model.window, prompt)
    prompt = min(prompt + thinking_sent_back(body, past, model), window)
    output = limit(attempt["max_tokens"], model)

    # What a document or the API's own tools will bring in cannot be seen from here.
    if "document" in kinds:
        prompt = window
    if body.get("mcp_servers") or not all(tool.startswith(CLIENT_TOOLS) for tool in tools):
        prompt, output = window * SERVER_ROUNDS, output * SERVER_ROUNDS
    elif any(kind.startswith("compact_") for kind in kinds):  # A summary, and then the reply.
        prompt, output = prompt * 2, output * 2
    return attempt | at_dearest_rate(prompt, nested) | {"output_tokens": output}


def most_for_tool(tool: Json, attempt: Json, nested: list[Json]) -> list[Json]:
    """What a tool costs beyond the tokens of the model that calls it."""
    kind, uses = kind_of(tool), tool.get("max_uses")
    if kind.startswith(CLIENT_TOOLS + TOKEN_TOOLS):
        return []
    if not kind.startswith(METERED_TOOLS):
        raise NoCeilingError(f"no price is known for its tool {kind}")
    if not isinstance(uses, int) or uses < 0:
        raise NoCeilingError(f"its tool {kind} has no `max_uses`")
    if kind.startswith("web_search"):
        return [attempt | {"server_tool_use": {"web_search_requests": uses}}]
    advisor = models.lookup(str(tool.get("model")))
    output = limit(tool.get("max_tokens"), advisor) * uses
    most = at_dearest_rate(advisor.window * uses, nested) | {"output_tokens": output}
    return [attempt | most | {"model": str(tool.get("model"))}]


def thinking_sent_back(body: Json, past: Past, model: models.Model) -> int:
    """It is billed as input, even if its text was left out. One from elsewhere has any length."""
    blocks = objects_in(body.get("messages"))
    thoughts = [b for b in blocks if b.get("type") in ("thinking", "redacted_thinking")]
    signatures = [str(block.get("signature") or block.get("data")) for block in thoughts]
    return sum(past.thinking.get(signature) or model.output_limit for signature in signatures)


def at_dearest_rate(prompt: int, nested: list[Json]) -> Json:
    """A prompt of that many tokens, written to the dearest cache that the request asks for."""
    markers = [item for item in nested if item.get("type") == "ephemeral"]
    if not markers:
        return {"input_tokens": prompt}
    most: Json = {"cache_creation_input_tokens": prompt}
    if any(marker.get("ttl") == "1h" for marker in markers):
        most["cache_creation"] = {"ephemeral_1h_input_tokens": prompt}
    return most


def limit(max_tokens: object, model: models.Model) -> int:
    return max_tokens if isinstance(max_tokens, int) and max_tokens > 0 else model.output_limit


def usage_to_charge(reported: Json | None, is_final: bool, most: Json) -> Json:
    """The API may have billed what it never reported, so for that part we charge the most."""
    tokens = tokens_in(reported)
    if reported is None or not tokens.prompt:
        return most
    if is_final and tokens.output:
        return reported
    first, *others = billed_parts(most)
    if others or first["output_tokens"] > limit(first["max_tokens"], models.lookup(first["model"])):
        return most  # It may have gone on to more rounds, or to other models.
    return reported | {"output_tokens": first["output_tokens"]}


def objects_in(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item)
