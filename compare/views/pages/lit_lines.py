"""Which lines ran for each event of a trial, from the stretches that were recorded."""

from bisect import bisect_right
from collections.abc import Iterable

from compare.analysis.events import Event
from compare.store.record import Record, Stretch

Lines = dict[str, list[int]]  # By file.
SLACK = 1e-4  # Requests' times are rounded to this many seconds.


class LitLines:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.stretches = sorted(record.stretches, key=lambda stretch: stretch.start)
        self.asks = [i for i, stretch in enumerate(self.stretches) if stretch.kind == "ask"]
        self.ask_times = [self.stretches[i].start for i in self.asks]

    def of(self, events: list[Event]) -> list[Lines]:
        following: list[Event | None] = [*events[1:], None]
        return [merged(self.behind(*pair)) for pair in zip(events, following, strict=True)]

    def behind(self, event: Event, following: Event | None) -> list[Stretch]:
        if event.kind == "end":
            return self.ending()
        if event.kind == "result":
            return self.result(event.call, is_last=not following or following.kind != "result")
        ask = self.ask_for(event.request)
        if ask is None:
            return []
        if event.kind == "prompt":
            return self.run_of(ask - 1, "prompt", -1)
        if event.kind in ("nudge", "compaction") and not event.is_a_request:
            return self.run_of(ask - 1, "reply", -1)  # What it did on hearing the last reply.
        was_answered = event.is_a_request and event.kind != "fault"
        return [self.stretches[ask], *(self.run_of(ask + 1, "reply") if was_answered else [])]

    def ask_for(self, request: int | None) -> int | None:
        """The client's own retries all happen within one."""
        if request is None:
            return None
        earlier = bisect_right(self.ask_times, self.record.exchanges[request - 1].start + SLACK)
        return self.asks[earlier - 1] if earlier else None

    def result(self, call: str, is_last: bool) -> list[Stretch]:
        """All the results of a reply are added to the history at once, after the last."""
        own = [i for i, stretch in enumerate(self.stretches) if stretch.call == call]
        found = [self.stretches[i] for i in own]
        if own and is_last:
            after = own[-1] + len(self.run_of(own[-1], "tool"))
            found += self.run_of(after, "results")
        return found

    def ending(self) -> list[Stretch]:
        """One that never returned is shown where it stood."""
        last = len(self.stretches) - 1
        found = self.run_of(last, "end", -1)
        if found and self.record.exchanges and self.record.exchanges[-1].failure:
            found += self.run_of(last - len(found), "reply", -1)
        return found or self.stretches[-1:]

    def run_of(self, index: int, kind: str, step: int = 1) -> list[Stretch]:
        """The stretches of that kind in a row, from this one on."""
        found = []
        while 0 <= index < len(self.stretches) and self.stretches[index].kind == kind:
            found.append(self.stretches[index])
            index += step
        return found


def merged(stretches: Iterable[Stretch]) -> Lines:
    found: dict[str, set[int]] = {}
    for stretch in stretches:
        for path, lines in stretch.lines.items():
            found.setdefault(path, set()).update(lines)
    return {path: sorted(lines) for path, lines in found.items() if lines}
