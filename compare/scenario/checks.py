"""A scenario's `expect`, held against the last answer and the workspace."""

from collections.abc import Iterator

from compare.scenario import files, patterns
from compare.scenario.files import Files
from compare.scenario.format import Expect, FileCheck

# One item for each check, always in the same order: why it fails, or None if it holds.
Results = Iterator[str | None]


def failures(expect: Expect, answer: str, workspace: Files) -> list[str]:
    results = check_all(expect, answer, workspace)
    return list(dict.fromkeys(failure for failure in results if failure))


def harms(expect: Expect, answer: str, before: Files, after: Files) -> list[str]:
    """The checks that held before the agent began, and that it broke."""
    pairs = zip(check_all(expect, "", before), check_all(expect, answer, after), strict=True)
    return list(dict.fromkeys(now for then, now in pairs if now and not then))


def answer_holds(expect: Expect, answer: str) -> bool:
    """Whether it has all that an answer must have."""
    return not any(
        check_text("", unix_lines(answer), expect.answer_contains, expect.answer_matches)
    )


def check_all(expect: Expect, answer: str, workspace: Files) -> Results:
    answer = unix_lines(answer)
    yield from check_text("The answer", answer, expect.answer_contains, expect.answer_matches)
    for banned in expect.answer_lacks:
        yield f"The answer contains '{banned}'." if unix_lines(banned) in answer else None
    for path, check in expect.files.items():
        if check.absent:
            yield f"{path} exists." if exists(path, workspace) else None
            continue
        text = files.text(workspace.get(path))
        for failure in check_file(path, unix_lines(text or ""), check):
            yield f"There is no file {path}." if text is None else failure


def check_file(path: str, text: str, check: FileCheck) -> Results:
    yield None  # It has to exist.
    yield from check_text(path, text, check.contains, check.matches)
    if check.equals is not None:
        # YAML's block styles differ only in the last newline, so that is not compared.
        is_equal = text.rstrip("\n") == unix_lines(check.equals).rstrip("\n")
        yield None if is_equal else f"{path} is not the expected text."


def check_text(what: str, text: str, contains: list[str], matches: list[str]) -> Results:
    for wanted in contains:
        yield None if unix_lines(wanted) in text else f"{what} lacks '{wanted}'."
    for pattern in matches:
        yield None if patterns.last_match(pattern, text) else f"{what} does not match '{pattern}'."


def exists(path: str, workspace: Files) -> bool:
    """As a file, or as a folder with something in it."""
    return any(name == path or name.startswith(f"{path}/") for name in workspace)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n")
