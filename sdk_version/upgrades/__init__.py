"""What we add to the SDK, one file each. None of them touches bare.py.

A file that only sets options holds a function, `configure(options, settings)`.
Any other holds a subclass of Bare, named Upgrade. If it is for some mechanics,
its docstring starts with them. `sdk` is `sdk-bare` with all of these.
"""

from handrolled.upgrading import YOURS

# However they are named, they combine in this order. Each wraps those below,
# so where two set the same option, the one that is higher up wins.
ORDER = (
    "permission",  # First, so that no other can turn the user's policy off.
    YOURS,
    # These change the result, or a tool:
    "transcript",
    "status",
    "schema",
    "concurrent",
    # These only set options, and no two set the same one:
    "budget",
    "fallback",
    "isolation",
    "parity",
    "quiet",
    "resume",
    "subagents",
    "timeout",
)
