"""What a request asks for that changes its price: other models, a speed, and a region."""

from compare.api.raw import Json, objects
from compare.api.usage import billed_parts


def attempts(body: Json) -> list[Json]:
    """The request itself, then as each of its `fallbacks` would change it."""
    changes = [{}, *objects(body.get("fallbacks"))]
    own = {key: body.get(key) for key in ("model", "speed", "inference_geo", "max_tokens")}
    return [
        own | change | {"max_tokens": change.get("max_tokens") or own["max_tokens"]}
        for change in changes
    ]


def with_terms(usage: Json, body: Json) -> Json:
    """`usage`, with the speed and the region of each part. The API's word beats the request's."""
    asked = attempts(body)
    if not any(terms.get("speed") or terms.get("inference_geo") for terms in asked):
        return usage
    billed, parts = billed_parts(usage), []
    for number, part in enumerate(billed, 1):
        model = part.get("model") or body.get("model")
        terms = next((terms for terms in asked if terms["model"] == model), asked[0])
        # The API gives one speed for the whole reply, and that is only the last attempt's.
        is_last = len(asked) == 1 or number == len(billed)
        speed = (is_last and part.get("speed")) or terms["speed"]
        region = part.get("inference_geo") or terms["inference_geo"]
        parts.append(part | {"speed": speed, "inference_geo": region})
    return {"iterations": parts}
