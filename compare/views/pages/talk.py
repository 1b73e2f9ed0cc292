"""The talk: slides that step through a run, with the loop's own lines lit."""

from itertools import accumulate, takewhile

from compare.analysis import headline, matrix
from compare.analysis.align import Row, align
from compare.analysis.events import Event, events
from compare.api.raw import Json
from compare.errors import InputError
from compare.mechanics import MECHANICS
from compare.store.record import Record
from compare.store.result import Trial
from compare.store.run import Run
from compare.views import answer, sheets, text
from compare.views.pages import page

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
# Runs in format 1 hold a loop whose comments name the mechanics. Today's begin like this.
HEADINGS = {
    "multi_turn": "def start(",
    "overload": "# 1.",
    "fatal_error": "# 1.",
    "thinking_blocks": "# 2.",
    "refusal": "# 3.",
    "parallel_calls": "# 4.",
    "tool_dispatch": "# 4.",
    "turn_limit": "# The model is still",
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
    code = run.code_of(head.ours)
    source = code.main.text if code else ""
    data = {
        "ours": head.ours,
        "others": others,
        "moments": {
            name: {"lines": [n for word in words for n in lines_under(word, source)], "say": say}
            for name, (words, say) in MOMENTS.items()
            if code
        },
        "scenarios": [scenario_data(run, name, groups[name], head.ours, others) for name in names],
    }
    return page.fill(
        "talk.html", run, head=head, sentences=answer.sentences(run, head), data=data, code=code
    )


def lines_under(mechanic: str, source: str) -> list[int]:
    """The numbers of a step's comment and of the lines that it heads."""
    lines = list(enumerate(source.splitlines(), 1))
    starts = (f"# {mechanic}:", HEADINGS.get(mechanic, "\0"))
    start = next((n for n, line in lines if line.strip().startswith(starts)), None)
    if start is None:
        return []
    below = takewhile(lambda item: item[1].strip()[:1] not in ("", "#"), lines[start:])
    return [start, *(n for n, _ in below)]


def scenario_data(
    run: Run, name: str, group: dict[str, list[Trial]], ours: str, others: list[str]
) -> Json:
    trials = {agent: group[agent][0] for agent in (ours, *others) if group[agent]}
    records = {agent: run.record(trial) for agent, trial in trials.items()}
    story_of = {agent: events(trials[agent], record) for agent, record in records.items()}
    alone = [Row(i, None, True) for i in range(len(story_of[ours]))]
    return {
        "name": name,
        "about": run.about(name),
        "lanes": [lane(trials[agent], records[agent], story_of[agent]) for agent in trials],
        "rows": [align(story_of[ours], story_of[a]) if a in story_of else alone for a in others]
        or [alone],
        "verdicts": verdicts(run, name, list(trials.values())),
    }


def lane(trial: Trial, record: Record, story_of: list[Event]) -> Json:
    bills = (exchange.tokens.total for exchange in record.exchanges)
    spent, billed, shown = list(accumulate(bills, initial=0)), 0, []
    for event in story_of:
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
        "figures": sheets.figures([trial])._asdict(),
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
    for mechanic in [m for m in met if matrix.is_about(name, m)] or wrong or met[-1:]:
        found, code = trials[0].mechanics.get(mechanic), run.code_of(trials[0].agent)
        lacking = matrix.upgrade_lacking(run, trials[0].agent, mechanic)
        upgrade = lacking if found and found.verdict != "handled" else None
        lines = lines_under(ALSO.get(mechanic, mechanic), code.main.text if code else "")
        slides.append({"mechanic": mechanic, "upgrade": upgrade, "lines": lines})
    return slides
