"""What the loop leaves out, one file each. None of them touches loop.py.

Each file holds a subclass of Loop, named Upgrade, that overrides a method or
two. Its docstring starts with the mechanics that it is for.
"""

from handrolled.upgrading import YOURS

# However they are named, they combine in this order. Each wraps those below.
ORDER = (
    "permission",  # First, so that no other can run a call unasked.
    YOURS,
    # Around a prompt:
    "resume",
    "memory",
    # Around a tool. A subagent's answer is cut to size like any other result.
    "concurrent",
    "truncate",
    "images",
    "subagents",
    # The choice of model. It comes before `schema_format` adds its option.
    "fallback",
    # Around a turn. The first six are rules for the one retry loop, `repairs`.
    "nudge",
    "mismatch",
    "continuation",
    "cut_call",
    "pause",
    "schema",
    "schema_format",
    "repairs",
    "compact",  # Inside `repairs`, since asking again can fill the window.
    "summary",
    # Around each request, a summary's included:
    "budget",
    "retry",
    "patience",
    "cache",
    "server_compact",
    "auto_resume",
)
# These use a beta of the API, so "all" leaves them out.
BETA = ("server_compact", "auto_resume")
