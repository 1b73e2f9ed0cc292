"""A scenario's `forbid`: the calls that its user's policy does not allow."""

from compare.api.raw import Json, compact
from compare.scenario import patterns


def allows(forbidden: Json, name: str, input: Json) -> bool:
    """A call is forbidden if each pattern under its tool's name is found in that argument."""
    if name not in forbidden:
        return True
    for argument, pattern in forbidden[name].items():
        value = input.get(argument, "")
        if not patterns.last_match(pattern, value if isinstance(value, str) else compact(value)):
            return True
    return False
