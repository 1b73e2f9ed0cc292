"""The report: the overview is written here, and each scenario's view is drawn from packed data."""

from itertools import combinations
from urllib.parse import urlencode

from compare import tokens
from compare.analysis import matrix, usage
from compare.analysis.align import align
from compare.analysis.catalogue import MECHANICS
from compare.analysis.events import events
from compare.analysis.patches import file_pairs, patch
from compare.record import Record
from compare.result import Trial
from compare.store import Run
from compare.views import intervals, sheets, text
from compare.views.pages import headline, page
from compare.views.remarks import remarks
from compare.wire import Json

PATCH_LINES = 400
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
        groups=groups,
        link=link,
        sheets=sheets,
        statistics=intervals.sheets(run),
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
        told = {agent: events(trials[agent], record) for agent, record in records.items()}
        pairs = [
            {
                "agents": [a, b],
                "rows": align(told[a], told[b]),
                "files": patches(records[a], records[b]),
            }
            for a, b in combinations(trials, 2)
        ]
        lanes = [
            lane(trials[agent], records[agent])
            | {"events": list(map(page.event_data, told[agent]))}
            for agent in trials
        ]
        repeats.append({"lanes": lanes, "pairs": pairs})
    return {"about": run.scenarios[name].get("about", ""), "repeats": repeats}


def lane(trial: Trial, record: Record) -> Json:
    stored, ruler = record.pack(), tokens.Ruler(record.folder)
    requests = [
        {key: packed[key] for key in SHOWN} | {"size": usage.context_size(exchange, ruler)}
        for packed, exchange in zip(stored["exchanges"], record.exchanges, strict=True)
    ]
    return {
        "agent": trial.agent,
        "result": trial.as_json(),
        "figures": sheets.figures([trial]),
        "window": record.limits["context_window"],
        "parts": usage.by_part(record, ruler),
        "requests": requests,
        "shared": stored["shared"],
    }


def patches(ours: Record, theirs: Record) -> list[Json]:
    found = []
    for path, one, other in file_pairs(ours, theirs):
        lines = (
            [f" {line}" for line in one[: PATCH_LINES + 1]] if one == other else patch(one, other)
        )
        shown = [text.visible(text.clipped(line, 500)) for line in lines[:PATCH_LINES]]
        found.append(
            {
                "path": path,
                "same": one == other,
                "lines": shown + ["@"] * (len(lines) > PATCH_LINES),
            }
        )
    return found
