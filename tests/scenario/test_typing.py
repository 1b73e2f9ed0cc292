"""Ordinary typing gives the intended result, or a message that names the cause."""

import os
from pathlib import Path

import pytest

import compare
from compare import InputError, load_scenarios
from compare.scenario import checks
from tests.support import READ, cli, scenario, script_agent, write


def load(text, encoding="utf-8"):
    Path("s.yaml").write_text(f"about: é 😀 #1\nprompt: Hi\n{text}\n", encoding, newline="\r\n")
    return load_scenarios("s.yaml")[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("expect: {answer_lacks: [“SECRET”]}", "“ is no quote to YAML"),
        ("expect: {answer_lacks: [‘a, b’]}", "‘ is no quote to YAML"),
        ("expect: {answer_contains: [é😀, 4,200]}", "the comma splits 4,200 into two items"),
        ("expect:\n  answer_contains: Fixed bug #123", "the text ends at 'Fixed bug'"),
        ("files:\n  a.md: # Title", "# starts a comment, so this is empty"),
        ("files: {a.md: Hello, world}", "a comma ends the value before 'world'"),
        ("script: [call: {write_file: {path: a, content: Hello, world}}]", "before 'world'"),
        ("script: [say: '${cost}', find: {cost: a}]", "only a later step has a find for ${cost}"),
        ("files: {a: {link: note.md}, notes.md: x}", "leads to note.md, which the trial will not"),
        ("files: {a: {link: ../shared/data}}", "which the trial will not have"),
        ("files: {a: {link: b}, b: {link: a}}", "which the trial will not have"),
    ],
)
def test_a_slip_is_named(text, says, encoding):
    with pytest.raises(InputError, match=r"^s.yaml:[34]: ") as caught:
        load(text, encoding)
    assert says in str(caught.value)


def test_what_only_looks_like_a_slip_is_kept():
    task = load(
        "limits:\n  max_turns: 3 #few\nscript:\n- say: “Ulysses” is long  # a comment\n"
        "  call: [{list_files}, {sum: {of: [1,2]}}]\nexpect: {answer_contains: [4, 200, '4,200']}"
    ).task
    assert (task.script[0].say, task.script[0].call[1]) == (
        "“Ulysses” is long",
        {"sum": {"of": [1, 2]}},
    )
    assert task.expect.answer_contains == ["4", "200", "4,200"]


def test_nothing_after_a_colon_is_empty_text():
    loaded = load(
        "files:\n  __init__.py:\nscript:\n- call:\n    write_file:\n      path: a\n      content:\n"
        "expect:\n  files:\n    a:\n      equals:\n    b:"
    )
    assert loaded.files == {"__init__.py": {"text": ""}}
    assert loaded.task.script[0].call == [{"write_file": {"path": "a", "content": ""}}]
    failed = checks.failures(loaded.task.expect, "", {"a": {"text": "x"}})
    assert failed == ["a is not the expected text.", "There is no file b."]


@pytest.mark.parametrize("held", ["a\r\nb\r\n", "a\nb"])
def test_line_endings_make_no_difference_to_a_check(held):
    expect = load(r'expect: {files: {f: {equals: "a\r\nb\r\n", contains: "a\r\nb"}}}').task.expect
    assert checks.failures(expect, "", {"f": {"text": held}}) == []


def test_a_fact_from_an_earlier_step_is_looked_up_again_and_a_placeholder_can_be_text():
    first = {"find": {"cost": r"cost (\d+)"}, "call": {"list_files": {}}}
    script = [READ, first, {"say": "$${cost}, ${$}{cost}, ${other}"}]
    run = compare.run(scenario(script=script), "handrolled")
    assert run.trials[0].answer == "$4200, ${cost}, ${other}"
    assert "${other} is in no find" in cli("check", "pilot.yaml").stdout
    write("again.yaml", cli("script", "pilot", "--agent", "handrolled").stdout)
    assert load_scenarios("again.yaml")[0].task.script[-1].say == "$4200, ${$}{cost}, ${$}{other}"


def test_a_command_can_hold_a_placeholder_as_text():
    agent = script_agent("", command=["sh", "-c", 'x=7; echo "${$}{x}" >&2'])
    assert "Its stderr: 7" in cli("run", scenario(), "--agents", agent, status=2).stderr


@pytest.mark.parametrize("own", ["overload/a.yaml", "overload.yaml"])
def test_a_namesake_of_a_bundled_scenario_never_loses_silently(own):
    Path("overload").mkdir()
    assert load_scenarios("overload")[0].task.script
    write(own, "prompt: Mine")
    with pytest.raises(InputError, match=r"Write \./overload"):
        load_scenarios("overload")
    assert load_scenarios("./" + own.split("/")[0])[0].task.prompt == ["Mine"]


def test_a_workspace_leaves_out_hidden_and_ignored_files_and_says_so():
    for name in (".env", ".git/config", "build/a", "a.key", "sub/b.key", "sub/own.txt"):
        write(f"proj/{name}", "PRIVATE")
    for name in ("notes.md", "own.txt", "sub/public.key"):
        write(f"proj/{name}", "It cost 4200.")
    write("proj/.gitignore", "\ufeffbuild/\r\n*.key\r\n")
    write("proj/sub/.gitignore", "own.txt\n!public.key")
    os.makedirs("proj/.venv/bin")
    os.symlink("/usr/bin/python3", "proj/.venv/bin/python")
    path = scenario(workspace="proj", files={".env": "MODE=test"})
    assert list(load_scenarios(path)[0].files) == ["notes.md", "own.txt", "sub/public.key", ".env"]
    for command in ("check", "run"):
        assert ".env, .git, .gitignore, .venv" in " ".join(cli(command, path).stdout.split())
    assert "PRIVATE" not in "".join(path.read_text() for path in Path("runs").rglob("*.json*"))
