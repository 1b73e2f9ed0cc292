"""Line diffs: of any two texts, and of the files that two trials left."""

from collections.abc import Iterator
from difflib import unified_diff

from compare import files
from compare.analysis.align import common_start
from compare.analysis.events import neutral
from compare.record import Record

MOST_COMPARED = 4_000_000  # Pairs of lines. Past it, matching takes too long to be worth it.


def patch(ours: list[str], theirs: list[str]) -> list[str]:
    """Lines that start with -, + or a space, and "@" where equal lines are left out."""
    start = max(common_start(ours, theirs) - 1, 0)
    ours, theirs = ours[start:], theirs[start:]
    end = max(common_start(ours[::-1], theirs[::-1]) - 1, 0)
    ours, theirs = ours[: len(ours) - end], theirs[: len(theirs) - end]
    if len(ours) * len(theirs) > MOST_COMPARED:
        return [*(f"-{line}" for line in ours), *(f"+{line}" for line in theirs)]
    lines = list(unified_diff(ours, theirs, n=1, lineterm=""))[3:]
    return ["@" if line.startswith("@@") else line for line in lines]


def left_behind(record: Record, path: str) -> list[str]:
    """A file as a trial left it, in lines to compare."""
    entry = record.changes.get(path, record.files.get(path))
    if entry and "text" in entry:
        return neutral(files.text(entry) or "", record).split("\n")
    if entry and "base64" in entry:
        return [f"(binary, {files.size(entry):,} bytes, {files.fingerprint(entry['base64'])})"]
    return [
        "(no such file)"
        if entry is None
        else f"({', '.join(f'{k}: {v}' for k, v in entry.items())})"
    ]


def file_pairs(ours: Record, theirs: Record) -> Iterator[tuple[str, list[str], list[str]]]:
    for path in sorted({*ours.changes, *theirs.changes}):
        yield path, left_behind(ours, path), left_behind(theirs, path)
