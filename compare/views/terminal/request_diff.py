"""What two agents sent for the same turn: where people see what a harness adds."""

from compare.errors import InputError
from compare.store.exchange import Exchange
from compare.transcript import Transcript
from compare.views import text
from compare.views.request_text import section_sizes, sections
from compare.views.terminal.diff import Side
from compare.views.terminal.screen import Screen


def render(left: Side, right: Side, turn: int, screen: Screen) -> None:
    ours, theirs = request_for(left, turn), request_for(right, turn)
    screen.line()
    screen.line(f"- {left.label}: turn {turn} is request #{ours.n}", "red")
    screen.line(f"+ {right.label}: turn {turn} is request #{theirs.n}", "green")
    our_sizes, their_sizes = section_sizes(ours.request), section_sizes(theirs.request)
    their_sections = sections(theirs, right.record)
    for name, lines in sections(ours, left.record).items():
        screen.line()
        if name in our_sizes:
            screen.rule(f"{name}: about {our_sizes[name]:,} and {their_sizes[name]:,} tokens")
        else:
            screen.rule(name)
        if lines == their_sections[name]:
            screen.line("The same.")
        else:
            screen.patch(lines, their_sections[name])


def request_for(side: Side, turn: int) -> Exchange:
    """The request that got that turn, or else the last attempt at it."""
    transcript = Transcript(side.record)
    turns, attempts = transcript.turns, transcript.attempts
    if 1 <= turn <= len(turns):
        return turns[turn - 1]
    if turn == len(turns) + 1 and attempts and not attempts[-1].is_turn:
        return attempts[-1]
    raise InputError(
        f"{side.label} has no turn {turn}: it took {text.counted(len(turns), 'turn')}."
    )
