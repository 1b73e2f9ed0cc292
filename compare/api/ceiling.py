"""The most that the API can bill for a request, worked out before the request is sent."""

from collections.abc import Iterator
from typing import Any

from compare.api import models
from compare.api.raw import Json, objects
from compare.api.usage import tokens_in

ADDED_BY_API = 1_000  # Tokens of its own, chiefly the tool-use prompt.
BUILT_IN_TOOL = 2_000  # The definition of a tool such as `bash_20250124`.
IMAGE = 5_000  # However small its file is.
SERVER_ROUNDS = 10  # How often the API asks the model, when it runs tools itself.
CLIENT_TOOLS = ("custom", "bash", "text_editor", "computer", "memory")


def most_usage(body: Json, size: int, earlier: int) -> Json:
    """The largest usage. `size` is the body's bytes, and `earlier` the trial's longest exchange."""
    model = models.lookup(str(body.get("model")))
    nested = list(objects_in(body))
    kinds = [str(item.get("type")) for item in nested]
    tools = [str(tool.get("type") or "custom") for tool in objects(body.get("tools"))]

    # No token is shorter than a byte.
    prompt = size + ADDED_BY_API + IMAGE * kinds.count("image")
    prompt += BUILT_IN_TOOL * (len(tools) - tools.count("custom"))
    if "thread" in body:  # The API holds the history.
        prompt += earlier
    output = body.get("max_tokens")
    if not isinstance(output, int) or output < 1:
        output = model.output_limit

    # What a document or the API's own tools will bring in cannot be seen from here.
    window = max(model.window, prompt)
    if "document" in kinds:
        prompt = window
    if body.get("mcp_servers") or not all(tool.startswith(CLIENT_TOOLS) for tool in tools):
        prompt, output = window * SERVER_ROUNDS, output * SERVER_ROUNDS
    elif any(kind.startswith("compact_") for kind in kinds):  # A summary, and then the reply.
        prompt, output = prompt * 2, output * 2

    if "ephemeral" not in kinds:
        return {"input_tokens": prompt, "output_tokens": output}
    most: Json = {"input_tokens": 0, "cache_creation_input_tokens": prompt, "output_tokens": output}
    if any(item.get("ttl") == "1h" for item in nested):
        most["cache_creation"] = {"ephemeral_1h_input_tokens": prompt}
    return most


def usage_to_charge(reported: Json | None, is_final: bool, most: Json) -> Json:
    """The API may have billed what it never reported, so for that part we charge the most."""
    tokens = tokens_in(reported)
    if reported is None or not tokens.prompt:
        return most
    if not is_final or not tokens.output:
        return reported | {"output_tokens": most["output_tokens"]}
    return reported


def objects_in(value: Any) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item)
