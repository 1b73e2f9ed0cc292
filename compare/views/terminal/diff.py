"""Two trials in the terminal, step by step."""

from dataclasses import dataclass
from itertools import groupby

from rich.text import Text

from compare.analysis import matrix
from compare.analysis.align import Row, align
from compare.analysis.events import Event, events
from compare.analysis.patches import file_pairs
from compare.mechanics import MECHANICS
from compare.store.record import Record
from compare.store.result import Trial
from compare.views import text
from compare.views.terminal.screen import Screen, styled

VERDICT_STYLES = {"handled": "green", "reported": "yellow", "missed": "red"}
ROUTINE = ("prompt", "reply", "result")  # Equal events of these kinds are folded.
HARNESS_ACTS = ("retry", "compaction", "nudge")
NUMBERED = ("reply", "fault", "side")
EVENT_LINES = 5
MOST_UNFOLDED = 3
DETAIL_SHOWN = 600


@dataclass
class Side:
    label: str
    trial: Trial
    record: Record


def render(left: Side, right: Side, screen: Screen) -> None:
    screen.line()
    screen.lanes([styled(left.label, "bold")], [styled(right.label, "bold")])
    show_steps(events(left.trial, left.record), events(right.trial, right.record), screen)
    screen.lanes([totals(left.trial)], [totals(right.trial)])
    screen.line()
    screen.rule("verdicts")
    for mechanic in MECHANICS:
        if any(mechanic in side.trial.mechanics | side.trial.unclear for side in (left, right)):
            screen.lanes(verdict(left.trial, mechanic), verdict(right.trial, mechanic))
    screen.line()
    screen.rule("files")
    show_files(left, right, screen)


def show_steps(left: list[Event], right: list[Event], screen: Screen) -> None:
    rows = align(left, right)
    first_difference = next((row for row in rows if not row.same), None)

    def show(row: Row) -> None:
        if row == first_difference:
            screen.rule("first divergence", "yellow")
        ours = [] if row.left is None else event_lines(left[row.left], screen)
        theirs = [] if row.right is None else event_lines(right[row.right], screen)
        screen.lanes(ours, theirs, mark(row))

    def is_routine(row: Row) -> bool:
        return row.same and row.left is not None and left[row.left].kind in ROUTINE

    for are_routine, group in groupby(rows, is_routine):
        stretch = list(group)
        if are_routine and len(stretch) > MOST_UNFOLDED and not screen.full:
            show(stretch[0])
            screen.centred(f"⋯ {len(stretch) - 2} equal steps ⋯", "dim")
            show(stretch[-1])
        else:
            for row in stretch:
                show(row)
    if not first_difference:
        screen.rule("no divergence: both took the same steps", "green")


def mark(row: Row) -> str:
    if row.left is None:
        return ">"
    if row.right is None:
        return "<"
    return "│" if row.same else "≠"


def event_lines(event: Event, screen: Screen) -> list[Text]:
    shown = event.text if screen.full else event.text[: EVENT_LINES * screen.width]
    body = screen.wrap(styled(shown), screen.lane_width - 2) if shown else []
    if len(body) > EVENT_LINES and not screen.full:
        body[EVENT_LINES - 1 :] = [Text(f"⋯ {len(event.text):,} characters in all")]
    return [heading(event), *(Text("  ") + line for line in body)]


def heading(event: Event) -> Text:
    words = f"✗ {event.title}" if event.kind == "fault" else event.title
    if event.kind in NUMBERED:
        words = f"#{event.request} {words}"
    if event.note:
        words += f" ({event.note})"
    if event.bad:
        return styled(words, "red")
    return styled(words, "yellow" if event.kind in HARNESS_ACTS else "bold")


def totals(trial: Trial) -> Text:
    turns, cost = text.counted(trial.turns, "turn"), text.dollars(trial.cost_usd)
    words = f"{turns}, {trial.tokens.total:,} tokens, {cost}"
    if trial.detail:
        words += f"\n{text.clipped(trial.detail, DETAIL_SHOWN)}"
    return styled(words, "dim")


def verdict(trial: Trial, mechanic: str) -> list[Text]:
    found = trial.mechanics.get(mechanic)
    if not found:
        why = matrix.why_not_reached(mechanic, [trial])
        return [styled(f"· {mechanic}: not reached", "dim"), styled(why, "dim")]
    head = f"{text.MARKS[found.verdict]} {mechanic}: {found.verdict}"
    numbers = ", ".join(f"#{n}" for n in found.requests)
    return [styled(head, VERDICT_STYLES[found.verdict]), styled(f"{found.evidence} ({numbers})")]


def show_files(left: Side, right: Side, screen: Screen) -> None:
    if not left.record.changes and not right.record.changes:
        screen.line("Neither changed a file.")
    for pair in file_pairs(left.record, right.record):
        path = text.one_line(pair.path)
        if pair.left == pair.right:
            screen.line(f"{path}: both left the same.")
        else:
            screen.line(f"{path}: - {left.label}, + {right.label}", "bold")
            screen.patch(pair.left, pair.right)
