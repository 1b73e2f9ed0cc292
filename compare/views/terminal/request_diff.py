"""What agents sent in one request: where people see what a harness adds."""

from compare.analysis.events import events
from compare.errors import InputError
from compare.views import request_text, text
from compare.views.request_text import Sent
from compare.views.terminal.diff import Side, event_lines
from compare.views.terminal.screen import Screen

SIGNS = {1: [("", "bold")], 2: [("- ", "red"), ("+ ", "green")]}


def render(sides: list[Side], numbers: list[int], screen: Screen) -> None:
    """`numbers` has one for each side, or one for both. A side that lacks it is left out."""
    wanted = list(zip(sides, [numbers[0], numbers[-1]], strict=False))
    chosen = [(side, n) for side, n in wanted if 1 <= n <= len(side.record.exchanges)]
    lacking = [
        f"{side.label} has no request #{n}: it made {text.counted(side.trial.requests, 'request')}."
        for side, n in wanted
        if (side, n) not in chosen
    ]
    if not chosen:
        raise InputError(" ".join(lacking))
    screen.line()
    for sentence in lacking:
        screen.line(sentence, "dim")
    for (side, n), (sign, style) in zip(chosen, SIGNS[len(chosen)], strict=True):
        screen.line(f"{sign}{side.label}: request #{n}", style)

    sent = [Sent(side.record.exchanges[n - 1], side.record) for side, n in chosen]
    for section in request_text.compared(sent):
        screen.line()
        screen.rule(section.title)
        if section.remark:
            screen.line(section.remark)
        if section.lines:
            screen.signed_lines(section.lines)

    screen.line()
    screen.rule("reply")
    replies = [
        next(e for e in events(side.trial, side.record) if e.is_a_request and e.request == n)
        for side, n in chosen
    ]
    width = screen.lane_width(len(chosen))
    screen.lanes([event_lines(reply, width, screen) for reply in replies])
