"""The talk: slides that step through a run, with the loop's own lines lit."""

import re
from itertools import accumulate, takewhile

from compare import tokens
from compare.analysis import matrix
from compare.analysis.align import Pair, align
from compare.analysis.catalogue import MECHANICS
from compare.analysis.events import Event, events
from compare.errors import InputError
from compare.record import Record
from compare.result import Trial
from compare.store import Run
from compare.views import sheets, text
from compare.views.pages import headline, page
from compare.wire import Json

STORY = ("tool_dispatch", "unknown_tool", "turn_limit", "overload", "context_overflow")

# For each moment in the loop: the comments in loop.py that head its lines, and what to say.
MOMENTS = {
    "prompt": (["multi_turn"], "The history starts with the user's words."),
    "call": (
        ["overload", "thinking_blocks"],
        "The loop sends the history, and adds the reply to it.",
    ),
    "result": (["parallel_calls", "tool_dispatch"], "The loop runs the tool, and adds its result."),
    "error": (["parallel_calls", "tool_dispatch"], "The error goes back to the model as a result."),
    "fault": (["overload"], "The request fails, inside call()."),
    "retry": (["overload"], "Still inside call(), the request goes out again."),
    "upgrade": (["overload"], "An upgrade steps in, inside call()."),
    "raised": (["fatal_error"], "call() raises, so the loop returns what it has, and says why."),
    "max_turns": (["turn_limit"], "The turns are used up, so the result is marked incomplete."),
    "stopped": (["refusal"], "The stop reason is not tool_use, so the loop returns."),
}
ALSO = {"unknown_tool": "tool_dispatch", "bad_arguments": "tool_dispatch", "rate_limit": "overload"}


def render(run: Run, names: list[str]) -> str:
    head, groups = headline.of(run), sheets.by_scenario(run)
    ran = [n for n, group in groups.items() if any(t.requests for t in group[head.ours])]
    if lacking := [name for name in names if name not in ran]:
        raise InputError(
            f"{head.ours} made no requests in {lacking[0]}, so there is nothing to show."
        )
    story = [name for name in STORY if name in ran]
    rest = sorted((n for n in ran if n not in story), key=lambda n: not sheets.differs(groups[n]))
    if not (names := names or (story + rest)[: len(STORY)]):
        raise InputError(f"{head.ours} made no requests in this run, so there is nothing to show.")
    others = sorted((a for a in run.agents if a != head.ours), key=lambda a: a != head.theirs)
    has_loop = run.specs[head.ours]["family"] == matrix.LOOP
    source = run.meta["code"]["loop"]["text"]
    data = {
        "ours": head.ours,
        "others": others,
        "moments": {
            name: {"lines": [n for word in words for n in lines_under(word, source)], "say": say}
            for name, (words, say) in MOMENTS.items()
            if has_loop
        },
        "scenarios": [scenario_data(run, name, groups[name], head.ours, others) for name in names],
    }
    return page.fill("talk.html", run, head=head, data=data, has_loop=has_loop)


def lines_under(mechanic: str, source: str) -> list[int]:
    """The numbers of a mechanic's comment and of the lines that it heads."""
    lines = list(enumerate(source.splitlines(), 1))
    start = next((n for n, line in lines if re.match(rf"\s*# {mechanic}:", line)), None)
    if start is None:
        return []
    below = takewhile(lambda item: item[1].strip()[:1] not in ("", "#"), lines[start:])
    return [start, *(n for n, _ in below)]


def scenario_data(
    run: Run, name: str, group: dict[str, list[Trial]], ours: str, others: list[str]
) -> Json:
    trials = {agent: group[agent][0] for agent in (ours, *others) if group[agent]}
    records = {agent: run.record(trial) for agent, trial in trials.items()}
    told = {agent: events(trials[agent], record) for agent, record in records.items()}
    alone = [Pair(i, None, True) for i in range(len(told[ours]))]
    return {
        "name": name,
        "about": run.scenarios[name].get("about", ""),
        "lanes": [lane(trials[agent], records[agent], told[agent]) for agent in trials],
        "rows": [align(told[ours], told[a]) if a in told else alone for a in others] or [alone],
        "verdicts": verdicts(run, name, list(trials.values())),
    }


def lane(trial: Trial, record: Record, told: list[Event]) -> Json:
    bills = (tokens.total(tokens.billed(exchange.usage)) for exchange in record.exchanges)
    spent, billed, shown = list(accumulate(bills, initial=0)), 0, []
    for event in told:
        if event.kind in ("reply", "fault", "side") or event.title == "summary":
            billed = spent[event.request or 0]
        extra = {
            "text": text.visible(event.text[:400]),
            "spent": billed,
            "moment": moment(event, trial, record),
        }
        shown.append(vars(event) | extra)
    return {
        "agent": trial.agent,
        "events": shown,
        "figures": sheets.figures([trial]),
        "mechanics": trial.as_json()["mechanics"],
    }


def moment(event: Event, trial: Trial, record: Record) -> str:
    if event.kind == "end":
        raised = record.answers and record.answers[-1].error
        return "max_turns" if trial.reason == "max_turns" else "raised" if raised else "stopped"
    if event.kind == "result" and event.bad:
        return "error"
    return "call" if event.kind == "reply" else event.kind if event.kind in MOMENTS else "upgrade"


def verdicts(run: Run, name: str, trials: list[Trial]) -> list[Json]:
    """A slide for the mechanic in the scenario's name, or else for each that went wrong."""
    met = [m for m in MECHANICS if any(m in trial.mechanics for trial in trials)]
    wrong = [
        m
        for m in met
        if any(m in t.mechanics and t.mechanics[m].verdict != "handled" for t in trials)
    ]
    slides = []
    for mechanic in [m for m in met if name.startswith(m)] or wrong or met[-1:]:
        found, upgrade = trials[0].mechanics.get(mechanic), matrix.upgrade_for(run, mechanic)
        short = found and found.verdict != "handled" and matrix.lacks(run, trials[0].agent, upgrade)
        lines = lines_under(ALSO.get(mechanic, mechanic), run.meta["code"]["loop"]["text"])
        slides.append({"mechanic": mechanic, "upgrade": upgrade if short else None, "lines": lines})
    return slides
