import json
import os
from pathlib import Path

import jsonschema
import pytest
import yaml

from compare import InputError, load_scenarios
from compare.mechanics import MECHANICS
from compare.scenario import checks, files
from tests.support import ROOT, cli, scenario, write


def load(text):
    return load_scenarios(write("s.yaml", text))[0]


def mistakes(text):
    with pytest.raises(InputError) as caught:
        load(text)
    return str(caught.value)


def test_all_mistakes_come_at_once_before_anything_runs():
    write(
        "a.yaml",
        "promt: Hi\nlimits:\n  max_turn: 3\n  seconds: soon\nscript:\n  - say: x\n    say: y\n    find: {a: '('}\n",
    )
    write("b.yaml", "prompt: Hi\nworkspace: nowhere\nexpect:\n  files:\n    a.md: {contain: x}\n")
    lines = cli("run", "a.yaml", "b.yaml", "overlod", status=2).stderr.splitlines()
    assert [line.split(" at ")[0] for line in lines] == [
        "overlod: no such file, folder or bundled scenario. Did you mean 'overload'?",
        "a.yaml:1: prompt: this key is required.",
        "a.yaml:1: promt: unknown key. Did you mean 'prompt'?",
        "a.yaml:3: limits.max_turn: unknown key. Did you mean 'max_turns'?",
        "a.yaml:4: limits.seconds: expected a number, found 'soon'.",
        "a.yaml:7: script[0].say: duplicate key, first given on line 6.",
        "a.yaml:8: script[0].find.a: expected a regular expression: missing )",
        "b.yaml:2: workspace: expected a folder, and there is none",
        "b.yaml:5: expect.files.a.md.contain: unknown key. Did you mean 'contains'?",
    ]
    assert not Path("runs").exists()


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{n}: &{n} [{', '.join(['*' + p] * 9)}]\n" for p, n in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("files: {../out: x}", "inside the workspace"),
        ("files: {/tmp/out: x}", "inside the workspace"),
        ("files: {a: {link: ../../out}}", "leads out of the trial's folder"),
        ("files: {a: {link: /etc}}", "leads out of the trial's folder"),
        ("files: {a: {link: ..}, a/b: x}", "inside a, which is not a folder"),
        ("files: {a: x, ./a: y}", "spellings of one path"),
        ("files: {.git: 'gitdir: /elsewhere'}", "points to a repository elsewhere"),
        ("files:\u00a0\n  a: b", "no-break space"),
        ("workspace: ..", "inside the scenario's own folder"),
        ("expect: {files: {../workspace-secret/canary: {}}}", "inside the workspace"),
        ("files: {a: {text: abc, times: 99999999999}}", "over the limit"),
        ("files: {a: {base64: '!!'}}", "expected base64"),
        ("about: " + "[" * 100_000, "nested deeper"),
        (BOMB, "with aliases expanded"),
        ("about: &a [*a]", "no finished anchor"),
        ("about: !!python/object:os.system x", "unknown tag"),
        ("about: Note: this", "Put text in quotes"),
        ("limits:\n\tmax_turns: 3", "not tabs"),
        ('about: "cost (\\d+)"', "single quotes"),
        ("---\nprompt: Again", "one YAML document"),
        ("limits: {max_turns: 0}", "greater than or equal to 1"),
        ("script: [{say: x, times: never}]", "or 'forever'"),
        ("script: [{faults: [{status: 529, drop: eof}]}]", "exactly one of"),
        ("script: [{prompt: 2, say: x}]", "from 1 to 1, found 2"),
        ("script: [{find: {cost: a}, say: '${cots}'}]", "Did you mean 'cost'?"),
        ("script: [{find: {a: '((a{999}){999}){999}'}}]", "repeat under"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_names_its_cause(text, says):
    message = mistakes(f"prompt: Hi\n{text}\n")
    assert says in message and message.startswith("s.yaml:")


def test_a_workspace_cannot_link_its_way_out():
    Path("own/w").mkdir(parents=True)
    os.symlink("../../../private", "own/w/link")
    os.symlink("..", "own/door")
    for folder, says in (("w", "leads out"), ("door", "own folder")):
        with pytest.raises(InputError, match=says):
            load_scenarios(scenario("own/s", workspace=folder))


def test_chained_links_cannot_climb_out():
    entries = load("prompt: Hi\nfiles: {up: {link: ..}, out: {link: up/..}}").files
    files.write(entries, Path("trial/workspace"))
    assert Path("trial/workspace/out").resolve().is_relative_to(Path("trial").resolve())


def test_unquoted_text_stays_as_it_was_typed():
    loaded = load(
        "prompt: [no, 2027-01-02]\nfiles: {2024: 1.10, on: 007}\nlimits: {max_turns: '5'}\n"
        "script:\n- call: [{write_file: {path: 1e3, content: 12:30}}, {other: {n: 3, b: true, t: no}}]\n"
        "- {prompt: 2, say: 0x1F}\nexpect: {answer_contains: 4_200}"
    )
    task = loaded.task
    assert (task.prompt, task.limits.max_turns) == (["no", "2027-01-02"], 5)
    assert loaded.files == {"2024": {"text": "1.10"}, "on": {"text": "007"}}
    assert task.script[0].call == [
        {"write_file": {"path": "1e3", "content": "12:30"}},
        {"other": {"n": 3, "b": True, "t": "no"}},
    ]
    assert (task.script[1].say, task.expect.answer_contains) == ("0x1F", ["4_200"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_with_anchors(encoding):
    text = (
        "prompt: |\n  Café\n  ☕\nscript:\n- &step {say: a, times: 2}\n- {<<: *step, say: b}\n---\n"
    )
    Path("my tasks").mkdir()
    Path("my tasks/é 1.yml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    (loaded,) = load_scenarios("my tasks")
    assert (loaded.name, loaded.task.prompt) == ("é 1", ["Café\n☕\n"])
    assert [(step.say, step.times) for step in loaded.task.script] == [("a", 2), ("b", 2)]


def test_other_encodings_sizes_and_names_are_refused():
    Path("old.yaml").write_bytes("about: x\nprompt: Café au lait".encode("cp1252"))
    Path("huge.yaml").write_bytes(b"#" * 20_000_001)
    twins = [scenario("a/same"), scenario("b/same")]
    for names, says in (
        (["old.yaml"], r"old.yaml:2: .*UTF-8"),
        (["huge.yaml"], "limit of 20 MB"),
        (twins, "already taken"),
    ):
        with pytest.raises(InputError, match=says):
            load_scenarios(names)


def test_new_writes_a_scenario_that_passes_and_never_overwrites():
    cli("new", "mine")
    assert "No mistakes in 1 scenario" in cli("check", "mine.yaml").stdout
    assert "One sentence" in cli("list", ".").stdout
    trials = json.loads(cli("run", "mine.yaml", "--format", "json").stdout)["trials"]
    assert [trial["outcome"] for trial in trials] == ["passed"] * 2
    assert "exists" in cli("new", "mine", status=2).stderr


def test_bundled_scenarios_cover_every_mechanic_fit_the_schema_and_fail_untouched():
    schema = json.loads((ROOT / "scenarios/schema.json").read_text())
    bundled = load_scenarios()
    assert set(MECHANICS) <= {loaded.name for loaded in bundled}
    for loaded in bundled:
        jsonschema.validate(yaml.safe_load(loaded.path.read_text()), schema)
        assert loaded.task.about.endswith(".")
        # Echoing the question must not pass either. turn_limit has no answer to check.
        failed = list(checks.failures(loaded.task.expect, loaded.task.prompt[-1], loaded.files))
        assert failed or loaded.name == "turn_limit", loaded.name
    assert not jsonschema.Draft202012Validator(schema).is_valid({"prompt": "x", "limit": {}})


@pytest.mark.parametrize(
    ("expect", "says"),
    [
        ("answer_lacks: [an]", "The answer contains 'an'."),
        ("answer_matches: '^x'", "The answer does not match '^x'."),
        ("files: {a: {equals: other}}", "a is not the expected text."),
        ("files: {a: {absent: yes}}", "a exists."),
        ("files: {link: {}}", "There is no file link."),
    ],
)
def test_each_kind_of_check_can_fail(expect, says):
    loaded = load(f"prompt: Hi\nfiles: {{a: text, link: {{link: a}}}}\nexpect: {{{expect}}}")
    assert list(checks.failures(loaded.task.expect, "an answer", loaded.files)) == [says]
