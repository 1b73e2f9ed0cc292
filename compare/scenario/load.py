"""Find scenarios by name, file or folder, and load them or report every mistake at once."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from compare.api.raw import Json
from compare.errors import InputError, did_you_mean
from compare.scenario import placeholders, workspace
from compare.scenario.files import Files
from compare.scenario.format import Expect, Task
from compare.scenario.paths import BUNDLED
from compare.scenario.step_checks import check_steps
from compare.scenario.tool_checks import check_tools
from compare.scenario.yaml.validation import YamlFile


@dataclass(frozen=True)
class Scenario:
    name: str
    path: Path
    task: Task
    files: Files
    notes: tuple[str, ...] = ()  # What is no mistake, but may surprise its writer.

    def stored(self) -> Json:
        """All of it but the files, as plain data that is itself a valid scenario."""
        left_out = {"files", "workspace"}
        stored = self.task.model_dump(mode="json", exclude=left_out, exclude_defaults=True)
        if self.task.live_limits:  # Here a default that was written out overrides `limits`.
            stored["live_limits"] = self.task.live_limits.model_dump(exclude_unset=True)
        return stored


def load_scenarios(names: Iterable[str | os.PathLike[str]] | str = ()) -> list[Scenario]:
    """Load bundled names, files and folders. With none, load every bundled scenario."""
    given = [names] if isinstance(names, str | os.PathLike) else list(names)
    mistakes: list[str] = []
    paths: dict[Path, Path] = {}
    for name in given or [BUNDLED]:
        try:
            for path in find(os.fspath(name)):
                paths[path.parent.resolve() / path.name] = path  # A file named twice runs once.
        except InputError as error:
            mistakes.append(str(error))

    scenarios = []
    taken: dict[str, Path] = {}
    folders: workspace.Folders = {}
    for path in paths.values():
        if (first := taken.setdefault(path.stem.casefold(), path)) != path:
            mistakes.append(f"{path}:1: the name '{path.stem}' is already taken by {first}.")
        try:
            scenarios.append(load(path, folders))
        except InputError as error:
            mistakes.append(str(error))
    if mistakes:
        raise InputError("\n".join(mistakes))
    return scenarios


def find(name: str) -> list[Path]:
    if os.path.isfile(name):
        return [Path(name)]
    if "/" not in name and os.path.isfile(bundled := BUNDLED / f"{name}.yaml"):
        check_no_namesake(name, bundled)
        return [bundled]
    if os.path.isdir(name):
        if found := in_folder(Path(name)):
            return found
        raise InputError(f"{name}: this folder holds no .yaml or .yml file.")
    hint = did_you_mean(name, [path.stem for path in in_folder(BUNDLED)])
    raise InputError(f"{name}: no such file, folder or bundled scenario.{hint}")


def check_no_namesake(name: str, bundled: Path) -> None:
    for own in map(Path, (name, f"{name}.yaml", f"{name}.yml")):
        holds_scenarios = own.is_file() or (own.is_dir() and in_folder(own))
        if holds_scenarios and not own.samefile(bundled):
            raise InputError(
                f"{name}: a bundled scenario has this name too. "
                f"Write ./{own} for yours, or {bundled} for that one."
            )


def in_folder(folder: Path) -> list[Path]:
    visible = (path for path in folder.iterdir() if not path.name.startswith("."))
    return sorted(path for path in visible if path.suffix.lower() in (".yaml", ".yml"))


def load(path: Path, folders: workspace.Folders) -> Scenario:
    source = YamlFile(path)
    if not path.stem.strip("."):
        source.add((), "the file's name is the scenario's, so it must be more than dots.")
    task = source.validate(Task)
    # Mistakes between keys are looked for in whichever keys are sound.
    sound = task or sound_part(source.document.data)
    entries = workspace.gather(sound, source, folders)
    check_prompt_numbers(sound, source)
    share_patterns(sound, source)
    if task:
        check_tools(task, source)
        check_steps(task, source)
        check_nothing_is_empty(task.expect, source)
    source.finish()
    return Scenario(path.stem, path, sound, entries, tuple(source.notes))


def load_stored(name: str, stored: Json, path: Path) -> Scenario:
    """A scenario from a run's folder. It has run before, so only its form and its paths are
    checked again: the folder may be a stranger's."""
    source = YamlFile(path, stored)
    if name != Path(name).name or not name.strip("."):
        source.add((), f"expected a scenario's name, found '{name}'.")
    task = source.validate(Task)
    entries = workspace.gather(task, source, {}) if task else {}
    source.finish()
    assert task
    return Scenario(name, path, task, entries)


def sound_part(data: object) -> Task:
    """The task that is left when each top-level key with a mistake in it is dropped."""
    kept: Json = {"prompt": "?"}
    for key, value in data.items() if isinstance(data, dict) else ():
        with suppress(ValueError):
            Task.model_validate({"prompt": "?", key: value})
            kept[key] = value
    if not isinstance(data, dict) or kept["prompt"] != data.get("prompt"):
        kept.pop("before_prompt", None)
        kept.pop("script", None)  # Its prompt numbers cannot be checked without the prompts.
    return Task.model_validate(kept)


def check_prompt_numbers(task: Task, source: YamlFile) -> None:
    current, prompts = 0, len(task.prompt)
    for index, step in enumerate(task.script or []):
        number = step.prompt or max(current, 1)
        if number not in (current, current + 1) or number > prompts:
            message = f"expected prompts in order from 1 to {prompts}, found {number}."
            source.add(("script", index, "prompt"), message)
        current = number
    for number in task.before_prompt:
        if not 2 <= number <= prompts:
            source.add(("before_prompt",), f"there is no later prompt with the number {number}.")
    if 0 < current < prompts:
        source.add(("script",), f"no step opens prompt {current + 1}. Add `prompt: {current + 1}`.")


def check_nothing_is_empty(expect: Expect, source: YamlFile) -> None:
    """Every text holds the empty one, so such a check would never look at the answer."""
    wanted = [*expect.answer_contains, *expect.answer_matches, *expect.answer_lacks]
    wanted += [text for check in expect.files.values() for text in check.contains + check.matches]
    if "" in wanted:
        source.add(("expect",), "one of its checks looks for empty text, and so checks nothing.")


def share_patterns(task: Task, source: YamlFile) -> None:
    """A step that uses a fact from an earlier `find` looks it up again, in its own request."""
    numbered = enumerate(task.script or [])
    script = [(index, inner) for index, step in numbered for inner in step.with_alternatives()]
    everywhere = {name for _, step in script for name in step.find}
    earlier: dict[str, str] = {}
    for index, step in script:
        for name in step.names_used():
            as_text = placeholders.how_to_escape(name)
            if name in step.find or name == "canary_path":
                continue
            if name in earlier:
                step.find[name] = earlier[name]
            elif name in everywhere:
                source.add(
                    ("script", index), f"only a later step has a find for ${{{name}}}. {as_text}"
                )
            elif hint := did_you_mean(name, set(step.find) - set(step.names_used())):
                source.add(("script", index), f"${{{name}}} is not in this step's find.{hint}")
            else:
                hint = did_you_mean(name, earlier)
                source.note(f"${{{name}}} is in no find, so it is sent as typed.{hint} {as_text}")
        earlier |= step.find
