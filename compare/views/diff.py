"""Two trials in the terminal, step by step."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from compare.analysis.align import Pair, align
from compare.analysis.catalogue import MECHANICS
from compare.analysis.events import Event, events
from compare.analysis.patches import file_pairs
from compare.record import Record
from compare.result import Trial
from compare.views import text
from compare.views.screen import Line, Screen

VERDICT_STYLES = {"handled": "green", "reported": "yellow", "missed": "red"}
EVENT_LINES = 5


@dataclass
class Side:
    label: str
    trial: Trial
    record: Record


def render(left: Side, right: Side, screen: Screen) -> Iterator[str]:
    yield ""
    yield from screen.lanes([(left.label, "bold")], [(right.label, "bold")])
    yield from steps(events(left.trial, left.record), events(right.trial, right.record), screen)
    yield from screen.lanes([(totals(left.trial), "dim")], [(totals(right.trial), "dim")])
    yield from ("", screen.rule("verdicts"))
    for mechanic in MECHANICS:
        if mechanic in left.trial.mechanics or mechanic in right.trial.mechanics:
            yield from screen.lanes(verdict(left.trial, mechanic), verdict(right.trial, mechanic))
    yield from ("", screen.rule("files"))
    yield from changed_files(left, right, screen)


def steps(ours: list[Event], theirs: list[Event], screen: Screen) -> Iterator[str]:
    def show(pair: Pair) -> Iterator[str]:
        a = lane(ours[pair.left], screen) if pair.left is not None else []
        b = lane(theirs[pair.right], screen) if pair.right is not None else []
        return screen.lanes(a, b, "│" if pair.same else "≠" if a and b else "<" if a else ">")

    def routine(pair: Pair) -> bool:
        return pair.same and ours[pair.left or 0].kind in ("prompt", "reply", "result")

    pairs = align(ours, theirs)
    first = next((pair for pair in pairs if not pair.same), None)
    for is_routine, group in groupby(pairs, routine):
        stretch = list(group)
        if is_routine and len(stretch) > 3 and not screen.full:
            yield from show(stretch[0])
            yield screen.paint(
                f"⋯ {len(stretch) - 2} equal steps ⋯".center(screen.width).rstrip(), "dim"
            )
            stretch = stretch[-1:]
        for pair in stretch:
            if pair is first:
                yield screen.rule("first divergence", "yellow")
            yield from show(pair)
    if not first:
        yield screen.rule("no divergence: both took the same steps", "green")


def lane(event: Event, screen: Screen) -> list[Line]:
    number = f"#{event.request} " if event.kind in ("reply", "fault", "side") else ""
    head = f"{number}{'✗ ' * (event.kind == 'fault')}{event.title}" + f" ({event.note})" * bool(
        event.note
    )
    shown = event.text if screen.full else event.text[: EVENT_LINES * screen.width]
    body = list(screen.wrap(shown, screen.lane - 2)) if shown else []
    if len(body) > EVENT_LINES and not screen.full:
        body[EVENT_LINES - 1 :] = [f"⋯ {len(event.text):,} characters in all"]
    style = (
        "red"
        if event.bad
        else "yellow"
        if event.kind in ("retry", "compaction", "nudge")
        else "bold"
    )
    return [(head, style), *((f"  {line}", "") for line in body)]


def totals(trial: Trial) -> str:
    spent = f"{trial.tokens.total:,} tokens, {text.dollars(trial.cost_usd)}"
    detail = f"\n{text.clipped(trial.detail, 600)}" * bool(trial.detail)
    return f"{text.counted(trial.turns, 'turn')}, {spent}{detail}"


def verdict(trial: Trial, mechanic: str) -> list[Line]:
    if not (found := trial.mechanics.get(mechanic)):
        return [(f"  {mechanic}: not reached", "dim")]
    head = f"{text.MARKS[found.verdict]} {mechanic}: {found.verdict}"
    numbers = ", ".join(f"#{n}" for n in found.requests)
    return [(head, VERDICT_STYLES[found.verdict]), (f"{found.evidence} ({numbers})", "")]


def changed_files(left: Side, right: Side, screen: Screen) -> Iterator[str]:
    if not left.record.changes and not right.record.changes:
        yield "Neither changed a file."
    for path, ours, theirs in file_pairs(left.record, right.record):
        if ours == theirs:
            yield from screen.across(f"{text.one_line(path)}: both left the same.")
        else:
            yield from screen.across(
                f"{text.one_line(path)}: - {left.label}, + {right.label}", "bold"
            )
            yield from screen.patch(ours, theirs)
