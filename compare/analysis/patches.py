"""Line diffs: of any two texts, and of the files that two trials left."""

from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from typing import NamedTuple

from compare.analysis.align import common_start
from compare.analysis.neutral import neutral
from compare.scenario import files
from compare.store.record import Record

GAP = "@"  # Stands in a patch for equal lines that are left out.
MOST_COMPARED = 4_000_000  # Pairs of equal lines. Past it, matching takes too long to be worth it.
HEADER_LINES = 3


class FilePair(NamedTuple):
    path: str
    left: list[str]
    right: list[str]


def patch(left: list[str], right: list[str]) -> list[str]:
    """Lines that start with -, + or a space, with one equal line around each change."""
    start = max(common_start(left, right) - 1, 0)
    left, right = left[start:], right[start:]
    end = max(common_start(left[::-1], right[::-1]) - 1, 0)
    left, right = left[: len(left) - end], right[: len(right) - end]
    in_right = Counter(right)
    if sum(in_right[line] for line in left) > MOST_COMPARED:
        return [f"-{line}" for line in left] + [f"+{line}" for line in right]
    lines = list(unified_diff(left, right, n=1, lineterm=""))[HEADER_LINES:]
    return [GAP if line.startswith("@@") else line for line in lines]


def file_pairs(left: Record, right: Record) -> Iterator[FilePair]:
    """Each file that either trial changed."""
    for path in sorted({*left.changes, *right.changes}):
        yield FilePair(path, lines_left(left, path), lines_left(right, path))


def own_changes(record: Record) -> Iterator[FilePair]:
    """Each file that the trial changed, before and after."""
    for path in sorted(record.changes):
        yield FilePair(path, lines_of(record.files.get(path), record), lines_left(record, path))


def lines_left(record: Record, path: str) -> list[str]:
    return lines_of(record.changes.get(path, record.files.get(path)), record)


def lines_of(entry: files.Entry | None, record: Record) -> list[str]:
    """A file, in lines to compare."""
    if entry is None:
        return ["(no such file)"]
    if "text" in entry:
        return neutral(files.text(entry) or "", record).split("\n")
    if "base64" in entry:
        return [f"(binary, {files.size(entry):,} bytes, {files.fingerprint(entry['base64'])})"]
    return [f"({key}: {value})" for key, value in entry.items()]
