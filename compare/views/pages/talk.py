"""The talk: slides that step through a run, with the lines that really ran lit."""

from compare.analysis import headline, remedies
from compare.api.raw import Json
from compare.errors import InputError
from compare.store.run import Run
from compare.views import answer, sheets
from compare.views.pages import page, scenes, source_lines
from compare.views.pages.slides_file import Slide, Slides

STORY = (
    "tool_dispatch",
    "unknown_tool",
    "turn_limit",
    "overload",
    "context_overflow",
    "multi_turn",
)


def render(run: Run, names: list[str], own: Slides | None = None) -> str:
    own, head = own or Slides(), headline.of(run)
    others = sorted((a for a in run.agents if a != head.ours), key=lambda a: a != head.theirs)
    slides = [*own.slides, *(Slide(scenario=name) for name in names)]
    groups = sheets.by_scenario(run)
    ran = [n for n, group in groups.items() if any(t.requests for t in group[head.ours])]
    if not any(slide.scenario for slide in slides):
        slides += [Slide(scenario=name) for name in default_story(ran, groups)]
    for slide in slides:
        if slide.scenario and slide.scenario not in ran:
            raise InputError(f"{head.ours} made no requests in {slide.scenario}: nothing to show.")
    if not ran:
        raise InputError(f"{head.ours} made no requests in this run, so there is nothing to show.")

    sources = {side: code for side in remedies.SIDES if (code := remedies.code_of(run, side))}
    listings = [file for code in sources.values() for file in (code.main, *code.upgrades.values())]
    listings += run.specs[head.ours].own_upgrades
    parts: list[Json] = [{"kind": "opening", "notes": own.notes}]
    if sources:
        shown = {code.main.path: source_lines.heart_of(code.main) for code in sources.values()}
        parts.append({"kind": "agents", "code": shown, "is_idle": True, "notes": ""})
    for slide in slides:
        part = slide.model_dump() | {"kind": "scene" if slide.scenario else "own"}
        if slide.scenario:
            part |= scenes.scene(run, slide.scenario, groups[slide.scenario], head.ours, others)
        parts.append(part)
    parts.append({"kind": "closing", "notes": ""})
    return page.fill(
        "talk.html",
        run,
        head=head,
        sentences=answer.sentences(run, head),
        title=own.title,
        listings=listings,
        are_alike=all(spec.side for spec in run.specs.values()),
        data={"ours": head.ours, "others": others, "parts": parts},
    )


def default_story(ran: list[str], groups: dict[str, sheets.TrialsByAgent]) -> list[str]:
    story = [name for name in STORY if name in ran]
    rest = sorted((n for n in ran if n not in story), key=lambda n: not sheets.differs(groups[n]))
    return (story + rest)[: len(STORY)]
