"""Line up two trials' events. The diff, the report and the talk all show this one alignment."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from compare.analysis.events import Event


class Row(NamedTuple):
    left: int | None  # Indexes into each side's events.
    right: int | None
    same: bool


class Stretch(NamedTuple):
    is_equal: bool
    left: range
    right: range


def align(left: list[Event], right: list[Event]) -> list[Row]:
    """Equal events are matched first, then events of one kind. The two ends always meet."""
    rows = []
    for stretch in stretches([e.key for e in left[:-1]], [e.key for e in right[:-1]]):
        if stretch.is_equal:
            rows += [Row(i, j, True) for i, j in zip(stretch.left, stretch.right, strict=True)]
            continue
        left_kinds = [left[i].kind for i in stretch.left]
        right_kinds = [right[j].kind for j in stretch.right]
        for part in stretches(left_kinds, right_kinds):
            ours = [stretch.left[i] for i in part.left]
            theirs = [stretch.right[j] for j in part.right]
            rows += [Row(i, j, False) for i, j in zip_longest(ours, theirs)]
    return [*rows, Row(len(left) - 1, len(right) - 1, left[-1].key == right[-1].key)]


def stretches(left: Sequence[Hashable], right: Sequence[Hashable]) -> list[Stretch]:
    """A common start is matched outright, so the first difference is the first in time."""
    start = common_start(left, right)
    found = [Stretch(True, range(start), range(start))]
    matcher = SequenceMatcher(None, left[start:], right[start:], autojunk=False)
    for tag, i, end_i, j, end_j in matcher.get_opcodes():
        ours, theirs = range(start + i, start + end_i), range(start + j, start + end_j)
        found.append(Stretch(tag == "equal", ours, theirs))
    return found


def common_start(left: Sequence[Hashable], right: Sequence[Hashable]) -> int:
    """How many items at the start are equal."""
    for index, (ours, theirs) in enumerate(zip(left, right, strict=False)):
        if ours != theirs:
            return index
    return min(len(left), len(right))
