"""A speaker's own file for the talk: its title, its order, notes, and slides of their own."""

from pathlib import Path
from typing import Self

from pydantic import model_validator

from compare.errors import suggestion
from compare.scenario.yaml.validation import Strict, YamlFile


class Slide(Strict):
    scenario: str | None = None
    title: str | None = None
    text: str = ""
    notes: str = ""

    @model_validator(mode="after")
    def one_kind(self) -> Self:
        if (self.scenario is None) == (self.title is None) or (self.scenario and self.text):
            raise ValueError("expected either a `scenario`, or a `title` with any `text`.")
        return self


class Slides(Strict):
    title: str | None = None
    notes: str = ""
    slides: list[Slide] = []


def load(path: Path, scenarios: list[str]) -> Slides:
    source = YamlFile(path)
    found = source.validate(Slides)
    for index, slide in enumerate(found.slides if found else []):
        if slide.scenario is not None and slide.scenario not in scenarios:
            why = f"the run has no such scenario.{suggestion(slide.scenario, scenarios)}"
            source.add(("slides", index, "scenario"), why)
    source.finish()
    assert found
    return found
