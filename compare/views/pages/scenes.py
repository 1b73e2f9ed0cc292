"""One scenario of the talk: its steps, and then its verdicts."""

from dataclasses import dataclass
from itertools import accumulate

from compare.analysis import matrix, remedies
from compare.analysis.align import Row, align
from compare.analysis.events import Event, events
from compare.api.raw import Json
from compare.mechanics import MECHANICS
from compare.store.record import Record
from compare.store.result import Trial
from compare.store.run import Run
from compare.views import sheets, text
from compare.views.pages import source_lines
from compare.views.pages.captions import Actor, caption
from compare.views.pages.lit_lines import Lines, LitLines

TEXT_KEPT = 1500
SUBJECTS = {"handrolled": "The loop", "sdk": "The SDK"}
FEW_UPGRADES = 2


@dataclass
class Lane:
    trial: Trial
    record: Record
    events: list[Event]

    def actor(self, index: int) -> Actor:
        name = SUBJECTS.get(self.trial.agent, self.trial.agent)
        return Actor(name, self.events[index], self.trial, self.record)


def scene(run: Run, name: str, group: sheets.TrialsByAgent, ours: str, others: list[str]) -> Json:
    """`steps` has a list for each agent that can stand on the right."""
    lanes = {}
    for trial in (group[agent][0] for agent in (ours, *others) if group[agent]):
        record = run.record(trial)
        lanes[trial.agent] = Lane(trial, record, events(trial, record))
    pairs = [[lanes[a] for a in (ours, other) if a in lanes] for other in others] or [[lanes[ours]]]
    code = code_for_each_event(run, lanes[ours])
    return {
        "about": run.about(name),
        "lanes": [lane_data(lane) for lane in lanes.values()],
        "steps": [
            [*steps(pair, code, resting_code(run, pair)), *verdict_steps(run, pair)]
            for pair in pairs
        ],
    }


def lane_data(lane: Lane) -> Json:
    bills = (exchange.tokens.total for exchange in lane.record.exchanges)
    spent, billed, shown = list(accumulate(bills, initial=0)), 0, []
    for event in lane.events:
        if event.is_a_request:
            billed = spent[event.request or 0]
        words = event.text
        if event.kind == "end":  # Of a crash, the last lines say the most.
            words = "\n".join([words, *lane.trial.detail.splitlines()[-3:]]).strip()
        extra = {"text": text.visible(words[:TEXT_KEPT]), "length": len(words), "spent": billed}
        shown.append(vars(event) | extra)
    return {
        "agent": lane.trial.agent,
        "events": shown,
        "figures": sheets.figures([lane.trial])._asdict(),
        "mechanics": lane.trial.as_json()["mechanics"],
    }


def resting_code(run: Run, pair: list[Lane]) -> Lines:
    """What to show, unlit, in a step where none of the loop's lines ran."""
    sources = [code for lane in pair if (code := run.code_of(lane.trial.agent))]
    return {code.main.path: source_lines.heart_of(code.main) for code in sources[-1:]}


def steps(pair: list[Lane], code: list[Lines], resting: Lines) -> list[Json]:
    rows = [Row(index, None, True) for index in range(len(pair[0].events))]
    if len(pair) == 2:
        rows = with_ends_in_time(align(pair[0].events, pair[1].events))
    found: list[Json] = []
    for row in rows:
        at = [row.left, row.right]
        actors = [lane.actor(i) for lane, i in zip(pair, at, strict=False) if i is not None]
        lines = {} if row.left is None else code[row.left]
        is_idle = not any(lines.values())
        shown = resting if is_idle else lines
        found.append({"at": at, "caption": caption(actors), "code": shown, "is_idle": is_idle})
    return found


def with_ends_in_time(rows: list[Row]) -> list[Row]:
    """An alignment ends on one row. On stage, an agent that ends early is seen to do so then."""
    *body, end = rows
    last_left = max((i for i, row in enumerate(body) if row.left is not None), default=-1)
    last_right = max((i for i, row in enumerate(body) if row.right is not None), default=-1)
    if last_left == last_right:
        return rows
    ours, theirs = Row(end.left, None, False), Row(None, end.right, False)
    early, late = (ours, theirs) if last_left < last_right else (theirs, ours)
    cut = min(last_left, last_right) + 1
    return [*body[:cut], early, *body[cut:], late]


def code_for_each_event(run: Run, lane: Lane) -> list[Lines]:
    """The loop's lines, and those of one upgrade that acts. Most upgrades only pass a call on."""
    spec, code = run.specs[lane.trial.agent], run.code_of(lane.trial.agent)
    if not code or spec.side != "loop":
        return [{} for _ in lane.events]
    upgrades = [*spec.own_upgrades, *(code.upgrades[name] for name in reversed(spec.upgrades))]
    if len(upgrades) > FEW_UPGRADES:
        met = lane.trial.mechanics.keys()
        upgrades = [u for u in upgrades if u in spec.own_upgrades or met & set(u.mechanics)]
        upgrades.sort(
            key=lambda u: not any(matrix.is_about(lane.trial.scenario, m) for m in u.mechanics)
        )
    found = []
    for lines in LitLines(lane.record).of(lane.events):
        acting = [upgrade for upgrade in upgrades if upgrade.path in lines]
        files = [code.main, *acting[:1]]
        found.append({f.path: source_lines.first_lines(lines.get(f.path, []), f) for f in files})
    return found


def verdict_steps(run: Run, pair: list[Lane]) -> list[Json]:
    """For the mechanic that the scenario is named after, and for each that went wrong."""
    trials = [lane.trial for lane in pair]
    met = [m for m in MECHANICS if any(m in trial.mechanics for trial in trials)]
    wrong = {m for t in trials for m, found in t.mechanics.items() if found.verdict != "handled"}
    chosen = [m for m in met if m in wrong or m == trials[0].scenario]
    chosen = chosen or [m for m in met if matrix.is_about(trials[0].scenario, m)] or met[:1]
    ends = [len(lane.events) - 1 for lane in pair]
    found: list[Json] = []
    for mechanic in chosen:
        opening = f"The verdict on {mechanic}."
        for sentence, code in remedies_to_show(run, trials, mechanic) or [("", {})]:
            words = f"{opening} {sentence}".strip()
            found.append({"at": ends, "verdict": mechanic, "caption": words, "code": code})
    return found


def remedies_to_show(run: Run, trials: list[Trial], mechanic: str) -> list[tuple[str, Lines]]:
    """What it takes on each side, where that is more than nothing."""
    found: list[tuple[str, Lines]] = []
    for side in dict.fromkeys(run.specs[trial.agent].side for trial in trials):
        code, price = (
            side and remedies.code_of(run, side),
            side and remedies.price(run, side, mechanic),
        )
        if side and code and price and price.upgrade:
            where = "By hand" if side == "loop" else "On the SDK"
            sentence = f"{where} it takes {sheets.amount(price)}: +{price.upgrade}."
            found.append((sentence, {code.upgrades[price.upgrade].path: []}))
            if price.beta:
                sentence = f"A beta of the API makes it one setting: +{price.beta}."
                found.append((sentence, {code.upgrades[price.beta].path: []}))
    return found
