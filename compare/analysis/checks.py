"""A scenario's `expect`, held against the last answer and the workspace."""

from collections.abc import Iterator

from compare import files, patterns
from compare.wire import Json


def failures(expect: Json, answer: str, workspace: dict[str, Json | None]) -> Iterator[str]:
    yield from lacking("The answer", answer, expect["answer_contains"], expect["answer_matches"])
    for banned in expect["answer_lacks"]:
        if banned in answer:
            yield f"The answer contains '{banned}'."
    for path, check in expect["files"].items():
        text = files.text(workspace.get(path))
        if check["absent"]:
            if any(
                entry and f"{name}/".startswith(f"{path}/") for name, entry in workspace.items()
            ):
                yield f"{path} exists."
        elif text is None:
            yield f"There is no file {path}."
        else:
            text = text.replace("\r\n", "\n")
            yield from lacking(path, text, check["contains"], check["matches"])
            # YAML's block styles differ only in the last newline, so that is not compared.
            if check["equals"] is not None and text.rstrip("\n") != check["equals"].rstrip("\n"):
                yield f"{path} is not the expected text."


def lacking(what: str, text: str, contains: list[str], matches: list[str]) -> Iterator[str]:
    for wanted in contains:
        if wanted not in text:
            yield f"{what} lacks '{wanted}'."
    for pattern in matches:
        if not patterns.last_match(pattern, text):
            yield f"{what} does not match '{pattern}'."
