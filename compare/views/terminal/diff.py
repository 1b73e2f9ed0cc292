"""Trials in the terminal, step by step."""

from dataclasses import dataclass
from itertools import groupby

from rich.text import Text

from compare.analysis import bill, matrix
from compare.analysis.align import Row, align
from compare.analysis.events import Event, events
from compare.analysis.patches import file_pairs, own_changes
from compare.mechanics import MECHANICS
from compare.store.record import Record
from compare.store.result import Trial
from compare.views import cost_sheets, text
from compare.views.terminal.screen import Screen, styled
from compare.views.terminal.table import table_of

VERDICT_STYLES = {"handled": "green", "reported": "yellow", "missed": "red"}
ROUTINE = ("prompt", "reply", "result")  # Equal events of these kinds are folded.
HARNESS_ACTS = ("retry", "compaction", "nudge")
EVENT_LINES = 5
MOST_UNFOLDED = 3
DETAIL_SHOWN = 600


@dataclass
class Side:
    label: str
    trial: Trial
    record: Record


def render(sides: list[Side], screen: Screen) -> None:
    """Two trials side by side, or one at full width."""
    screen.line()
    screen.lanes([[styled(label_of(side, sides), "bold")] for side in sides])
    traces = [events(side.trial, side.record) for side in sides]
    rows = align(*traces) if len(sides) == 2 else []
    if rows:
        show_steps(traces[0], traces[1], rows, screen)
    else:
        for event in traces[0]:
            screen.lanes([event_lines(event, screen.width, screen)])
    screen.lanes([[totals(side.trial)] for side in sides])
    screen.line()
    screen.rule("verdicts")
    for mechanic in MECHANICS:
        if any(mechanic in side.trial.mechanics | side.trial.unclear for side in sides):
            screen.lanes([verdict(side.trial, mechanic) for side in sides])
    screen.line()
    screen.rule("files")
    if rows:
        show_files(sides[0], sides[1], screen)
        show_bill(sides[0], sides[1], traces, rows, screen)
    else:
        show_changes(sides[0].record, screen)


def label_of(side: Side, sides: list[Side]) -> str:
    is_same_model = all(other.trial.models[:1] == side.trial.models[:1] for other in sides)
    return side.label if is_same_model else " on ".join([side.label, *side.trial.models[:1]])


def show_steps(left: list[Event], right: list[Event], rows: list[Row], screen: Screen) -> None:
    first_difference, width = (
        next((row for row in rows if not row.same), None),
        screen.lane_width(2),
    )

    def show(row: Row) -> None:
        if row == first_difference:
            screen.rule("first divergence", "yellow")
        ours = [] if row.left is None else event_lines(left[row.left], width, screen)
        theirs = [] if row.right is None else event_lines(right[row.right], width, screen)
        screen.lanes([ours, theirs], mark(row))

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


def event_lines(event: Event, width: int, screen: Screen) -> list[Text]:
    shown = event.text if screen.full else event.text[: EVENT_LINES * screen.width]
    body = screen.wrap(styled(shown), width - 2) if shown else []
    if len(body) > EVENT_LINES and not screen.full:
        body[EVENT_LINES - 1 :] = [Text(f"⋯ {len(event.text):,} characters in all")]
    return [heading(event), *(Text("  ") + line for line in body)]


def heading(event: Event) -> Text:
    words = f"✗ {event.title}" if event.kind == "fault" else event.title
    if event.is_a_request:
        words = f"#{event.request} {words}"
    if event.note:
        words += f" ({event.note})"
    if event.bad:
        return styled(words, "red")
    return styled(words, "yellow" if event.kind in HARNESS_ACTS else "bold")


def totals(trial: Trial) -> Text:
    turns, cost = text.counted(trial.turns, "turn"), text.dollars(trial.cost_usd)
    words = f"{turns}, {trial.tokens.total:,} tokens, {cost}"
    if trial.claimed["turns"] not in (None, trial.turns):
        words += f"\nBy its own count, {text.counted(trial.claimed['turns'] or 0, 'turn')}."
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


def show_changes(record: Record, screen: Screen) -> None:
    if not record.changes:
        screen.line("It changed no file.")
    for pair in own_changes(record):
        screen.line(f"{text.one_line(pair.path)}: - before, + after", "bold")
        screen.patch(pair.left, pair.right)


def show_bill(
    left: Side, right: Side, traces: list[list[Event]], rows: list[Row], screen: Screen
) -> None:
    parts = bill.difference(left.record, right.record, traces[0], traces[1], rows)
    sheet = cost_sheets.difference(parts, (left.label, right.label), (left.trial, right.trial))
    screen.line()
    screen.rule(sheet.title)
    for note in sheet.notes:
        screen.line(note, "dim")
    screen.show(table_of(sheet, screen.width))
