"""The report: the overview is written here, and each scenario's view is drawn from packed data."""

from collections.abc import Iterable
from itertools import combinations
from urllib.parse import urlencode

from compare.analysis import bill, headline, matrix, remedies, spending
from compare.analysis.align import align
from compare.analysis.events import events
from compare.analysis.patches import GAP, FilePair, file_pairs, own_changes, patch
from compare.api.raw import Json
from compare.mechanics import MECHANICS
from compare.store import packing
from compare.store.record import Record
from compare.store.result import Trial
from compare.store.run import Run
from compare.views import answer, cost_sheets, intervals, request_text, sheets, text
from compare.views.pages import page
from compare.views.remarks import remarks
from compare.views.request_text import Sent

PATCH_LINES = 400
LONGEST_LINE = 500
# The fields of an exchange that the page shows.
SHOWN = (
    "n",
    "kind",
    "status",
    "ending",
    "path",
    "headers",
    "body",
    "reply",
    "error",
    "usage",
    "fault",
)


def render(run: Run) -> str:
    head, groups = headline.of(run), sheets.by_scenario(run)

    def link(scenario: str, trials: list[Trial] | None = None, mechanic: str | None = None) -> str:
        """To a scenario's trace: with these trials' agent in view, at a mechanic's evidence."""
        state: Json = {"scenario": scenario}
        if trials:
            cell = mechanic and matrix.cell(mechanic, trials)
            trial = cell.example if cell else trials[0]
            other = head.theirs if trial.agent == head.ours else trial.agent
            state |= {"left": head.ours, "right": other, "repeat": trial.repeat}
            state |= {"mechanic": mechanic, "of": trial.agent} if mechanic else {}
        return "#" + urlencode({key: value for key, value in state.items() if value})

    data = {
        "agents": run.agents,
        "pair": [head.ours, head.theirs or head.ours],
        "repeats": len(run.repeats),
        "scenarios": list(run.scenarios),
    }
    return page.fill(
        "report.html",
        run,
        head=head,
        sentences=answer.sentences(run, head),
        sides=sheets.priced_sides(head.rows),
        sources={side: remedies.code_of(run, side) for side in sheets.priced_sides(head.rows)},
        groups=groups,
        link=link,
        sheets=sheets,
        tables=[s for s in (cost_sheets.summary(run), *intervals.sheets(run)) if s.rows],
        remarks=remarks(run),
        catalogue=MECHANICS,
        overheads=matrix.overheads(run),
        data=data,
        packs=[page.packed(scenario_data(run, name, group)) for name, group in groups.items()],
    )


def scenario_data(run: Run, name: str, group: dict[str, list[Trial]]) -> Json:
    repeats = []
    for repeat in run.repeats:
        trials = {t.agent: t for ts in group.values() for t in ts if t.repeat == repeat}
        records = {agent: run.record(trial) for agent, trial in trials.items()}
        events_of = {agent: events(trials[agent], record) for agent, record in records.items()}
        pairs = []
        for a, b in combinations(trials, 2):
            rows = align(events_of[a], events_of[b])
            parts = bill.difference(records[a], records[b], events_of[a], events_of[b], rows)
            sheet = cost_sheets.difference(parts, (a, b), (trials[a], trials[b]))
            files = patches(file_pairs(records[a], records[b]))
            shown = vars(sheet) | {"numbers": list(sheet.numbers)}
            pairs.append({"agents": [a, b], "rows": rows, "files": files, "bill": shown})
            pairs[-1]["sections"] = first_requests(records[a], records[b])
        lanes = [
            lane(trials[agent], records[agent])
            | {"events": list(map(page.event_data, events_of[agent]))}
            for agent in trials
        ]
        repeats.append({"lanes": lanes, "pairs": pairs})
    return {"about": run.about(name), "repeats": repeats}


def lane(trial: Trial, record: Record) -> Json:
    stored = packing.pack(record)
    requests = [
        {key: packed[key] for key in SHOWN}
        | {"size": spending.context_size(exchange), "added": added_by(Sent(exchange, record))}
        for packed, exchange in zip(stored["exchanges"], record.exchanges, strict=True)
    ]
    return {
        "agent": trial.agent,
        "result": trial.as_json(),
        "figures": sheets.figures([trial])._asdict(),
        "window": record.limits.context_window,
        "parts": spending.tokens_by_part(record),
        "requests": requests,
        "files": patches(own_changes(record)),
        "shared": stored["shared"],
    }


def added_by(sent: Sent) -> str:
    lines = request_text.message_lines(sent, request_text.repeated_messages(sent))
    return text.visible(text.clipped("\n".join(lines), page.EVENT_TEXT))


def first_requests(*records: Record) -> list[Json]:
    """Of the conversation itself, so not a call for a title."""
    firsts = [next((e for e in record.exchanges if e.kind == "turn"), None) for record in records]
    sent = [Sent(first, record) for first, record in zip(firsts, records, strict=True) if first]
    sections = request_text.compared(sent) if len(sent) == len(records) else []
    return [vars(section) | {"lines": shortened(section.lines)} for section in sections]


def shortened(lines: list[str]) -> list[str]:
    shown = [text.visible(text.clipped(line, LONGEST_LINE)) for line in lines[:PATCH_LINES]]
    return [*shown, GAP] if len(lines) > PATCH_LINES else shown


def patches(pairs: Iterable[FilePair]) -> list[Json]:
    found = []
    for pair in pairs:
        same = pair.left == pair.right
        lines = [f" {line}" for line in pair.left] if same else patch(pair.left, pair.right)
        found.append({"path": pair.path, "same": same, "lines": shortened(lines)})
    return found
