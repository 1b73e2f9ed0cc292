from collections.abc import Iterator
from itertools import combinations, pairwise

from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.verdicts import Judgement, handled, missed
from compare.store.record import ToolRun
from compare.transcript import Transcript
from compare.transcript.calls import READ_ONLY

SLOW = 0.3  # Seconds.


@mechanic(Group.TOOLS, 9, "One reply makes several slow calls that only read")
def concurrent_tools(transcript: Transcript) -> Iterator[Judgement]:
    """They must overlap. A call that writes must run alone, and in its place."""
    record = transcript.record
    for turn in transcript.turns:
        following, names = transcript.next(turn), [c.name for c in transcript.calls_of(turn)]
        if not following or not has_neighbouring_reads(names, record.read_only):
            continue
        runs = [run for run in record.tool_runs if turn.start <= run.start < following.start]
        runs.sort(key=lambda run: run.start)
        slow = [r for r in runs if r.name in record.read_only and r.end - r.start >= SLOW]
        if len(slow) < 2:
            continue
        what = f"One reply made {len(slow)} slow calls that only read"
        took = max(run.end for run in slow) - slow[0].start
        if write := misplaced_write(runs, names, [*record.read_only, *READ_ONLY]):
            yield missed(f"{what}; {write} did not keep its place among them.", turn, following)
        elif any(overlap(*pair) for pair in combinations(slow, 2)):
            yield handled(f"{what}; they overlapped, and took {took:.1f} s.", turn, following)
        else:
            yield missed(f"{what}; they ran one by one, for {took:.1f} s.", turn, following)


def has_neighbouring_reads(names: list[str], read_only: list[str]) -> bool:
    return any(one in read_only and other in read_only for one, other in pairwise(names))


def misplaced_write(runs: list[ToolRun], names: list[str], read_only: list[str]) -> str | None:
    for index, run in enumerate(runs):
        is_in_place = len(runs) != len(names) or names[index] == run.name
        is_alone = not any(overlap(run, other) for other in runs if other is not run)
        if run.name not in read_only and not (is_in_place and is_alone):
            return run.name
    return None


def overlap(one: ToolRun, other: ToolRun) -> bool:
    return one.start < other.end and other.start < one.end
