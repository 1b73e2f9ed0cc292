"""What the loop leaves out, one file each. None of them touches loop.py.

Each file holds a subclass of Loop, named Upgrade, that overrides a method or
two. Its docstring starts with the mechanics that it is for. A new file in this
folder is found without being listed anywhere.
"""

from handrolled.loop import Loop
from handrolled.upgrading import Upgrades, names_in, upgraded


def names() -> list[str]:
    return names_in(__name__)


def loop_with(upgrades: Upgrades) -> type[Loop]:
    combined: type[Loop] = upgraded(Loop, __name__, upgrades)
    return combined
