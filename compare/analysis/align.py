"""Line up two trials' events. The diff, the report and the talk all show this one alignment."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from compare.analysis.events import Event


class Pair(NamedTuple):
    left: int | None  # Indexes into each side's events.
    right: int | None
    same: bool


def align(left: list[Event], right: list[Event]) -> list[Pair]:
    """Equal events are matched first, then events of one kind. The two ends always meet."""
    pairs = []
    for equal, ours, theirs in stretches([e.key for e in left[:-1]], [e.key for e in right[:-1]]):
        if equal:
            pairs += [Pair(i, j, True) for i, j in zip(ours, theirs, strict=True)]
            continue
        for _, some, others in stretches(
            [left[i].kind for i in ours], [right[j].kind for j in theirs]
        ):
            rows = zip_longest((ours[i] for i in some), (theirs[j] for j in others))
            pairs += [Pair(i, j, False) for i, j in rows]
    return [*pairs, Pair(len(left) - 1, len(right) - 1, left[-1].key == right[-1].key)]


def stretches(a: Sequence[Hashable], b: Sequence[Hashable]) -> list[tuple[bool, range, range]]:
    """A common start is matched outright, so the first difference is the first in time."""
    same = common_start(a, b)
    found = [(True, range(same), range(same))]
    for tag, i, end_i, j, end_j in SequenceMatcher(
        None, a[same:], b[same:], autojunk=False
    ).get_opcodes():
        found.append((tag == "equal", range(same + i, same + end_i), range(same + j, same + end_j)))
    return found


def common_start(a: Sequence[Hashable], b: Sequence[Hashable]) -> int:
    unequal = (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(unequal, min(len(a), len(b)))
