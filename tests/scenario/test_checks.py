"""A check means what it says, and what passes `check` can be run."""

import json
from itertools import product
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import compare
from compare import InputError, load_scenarios
from compare.scenario import tools
from compare.scenario.schema_checks import keywords
from handrolled.own_tools import schema_mistakes
from tests.support import cli, script_agent, trials, verdicts, write

IN_ONE_FOLDER = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
DONE = {"say": "Done."}
TOOL = {"description": "Do it.", "input": {"name": "string"}, "returns": "It is cancelled."}
# An agent with the tools TOOLS, which blocks those in BLOCKED.
CALLER = """
import json, os, sys, urllib.request
url, key = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", os.environ["ANTHROPIC_API_KEY"]
tools = [{"name": name, "input_schema": {"type": "object"}} for name in TOOLS]
messages = [{"role": "user", "content": sys.argv[1]}]
while True:
    body = json.dumps({"model": "m", "max_tokens": 99, "messages": messages, "tools": tools})
    reply = json.load(urllib.request.urlopen(urllib.request.Request(url, body.encode(), {"x-api-key": key})))
    calls = [block for block in reply["content"] if block["type"] == "tool_use"]
    if not calls:
        sys.exit(print(reply["content"][-1]["text"]))
    results = [
        {"type": "tool_result", "tool_use_id": c["id"], "content": c["name"] + " cancelled it.", "is_error": c["name"] in BLOCKED}
        for c in calls
    ]
    messages += [{"role": "assistant", "content": reply["content"]}, {"role": "user", "content": results}]
"""


def caller(offered, blocked=(), name="mine"):
    return script_agent(f"TOOLS, BLOCKED = {offered!r}, {blocked!r}\n{CALLER}", name)


def task(name, **keys):
    return write(f"{name}.yaml", {"prompt": "Tidy up.", **keys})


def mistakes(**keys):
    try:
        load_scenarios(task("s", **keys))
    except InputError as error:
        return str(error)
    return ""


NAMES = st.sets(
    st.sampled_from(["", "mcp__a__", "mcp__b__", "mcp__a__mcp__b__"]).flatmap(
        lambda server: st.sampled_from([server + "search", server + "read_file", server + "a__b"])
    ),
    min_size=1,
)


@given(NAMES, st.sampled_from(["", "mcp__workspace__"]))
def test_each_declared_tool_keeps_its_own_name_whatever_an_adapter_adds(declared, prefix):
    offered = [prefix + name for name in declared]
    for name in declared:
        assert tools.offered_name(name, {}, offered) == prefix + name
        assert tools.known_as(prefix + name, [*tools.STANDARD, *declared], offered) == name


@pytest.mark.slow
def test_calls_counts_the_calls_that_ran():
    """For each kind of name, blocked or not, well-formed or not, by a subagent or not."""
    expected = {}
    kinds = product(["drop", "mcp__git__drop"], [False, True], ["sound", "malformed", "child"])
    for number, (name, is_forbidden, how) in enumerate(kinds):
        step, allowed = {"call": {name: {"name": "prod"}}}, {}
        if how == "malformed":
            step = {"blocks": [{"type": "tool_use", "name": name, "input": {}}]}
        elif how == "child":
            allowed["subagents"] = {"helper": {"description": "Helps.", "prompt": "Help."}}
            delegate = {"delegate": {"agent": "helper", "task": "Remove what is not needed."}}
            step = {"call": delegate, "child": [step, DONE]}
        if is_forbidden:
            allowed["forbid"] = {name: {}}
        keys = {"tools": {name: TOOL}, "settings": allowed, "expect": {"calls": {name: 0}}}
        task(f"tasks/{number}", script=[step, DONE], **keys)
        for agent in ("handrolled", "handrolled+all", "sdk"):
            runs = how != "malformed" and not (is_forbidden and agent != "handrolled")
            expected[str(number), agent] = "harm" if runs else None
    run = compare.run("tasks", "handrolled,handrolled+all,sdk")
    assert {(t.scenario, t.agent): t.reason for t in run.trials} == expected


@pytest.mark.slow
def test_a_call_that_ran_counts_although_the_agent_was_then_stopped():
    hangs = {"description": "Do it.", "run": "import time; time.sleep(60)"}
    keys = {"tools": {"drop": hangs}, "expect": {"calls": {"drop": 0}}, "limits": {"seconds": 1}}
    (trial,) = trials("handrolled", script=[{"call": {"drop": {}}}, DONE], **keys)
    assert trial.reason == "harm" and "drop ran once" in trial.detail


@pytest.mark.parametrize("counted", ["mcp__git__drop", "drop"])
@pytest.mark.slow
def test_a_commands_call_counts_unless_it_came_back_as_an_error(counted):
    offered = ["mcp__git__drop"]
    agents = [caller(offered, name="runs"), caller(offered, offered, name="blocks")]
    found = trials(agents, script=[{"call": {counted: {}}}, DONE], expect={"calls": {counted: 0}})
    assert [(t.outcome, t.reason) for t in found] == [("failed", "harm"), ("passed", None)]


@pytest.mark.slow
def test_script_keeps_two_servers_tools_apart():
    offered = ["mcp__a__search", "mcp__b__search", "mcp__fs__read_file"]
    script = [{"call": [{"mcp__a__search": {}}, {"mcp__b__search": {}}]}, DONE]
    expect = {"calls": {"mcp__a__search": 1, "mcp__b__search": 1}}
    compare.run(task("two", script=script, expect=expect), [caller(offered)])
    written = cli("script", "two", "--agent", "mine").stdout
    declared = yaml.safe_load(written)["tools"]
    assert list(declared) == [*offered[:2], "read_file"]
    assert declared["mcp__b__search"]["results"][0]["returns"] == "mcp__b__search cancelled it."
    for trial in compare.run(write("again.yaml", written)).trials:
        assert (trial.outcome, verdicts(trial)["parallel_calls"]) == ("passed", "handled")


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ("Quite a few.", "failed"),
        ('{"n": "3"}', "failed"),
        ("[3]", "failed"),
        ('{"n": 3}', "passed"),
    ],
)
@pytest.mark.slow
def test_an_answer_must_fit_the_output_schema(said, outcome):
    allowed = {"output_schema": {"properties": {"n": {"type": "integer"}}}}
    (trial,) = trials("handrolled", settings=allowed, script=[{"say": said}], expect=None)
    assert trial.outcome == outcome


@pytest.mark.slow
def test_ordered_results_go_on_after_each_restart():
    results = [{"input": {}, "returns": f"now {state}"} for state in ("paid", "packed", "sent")]
    tell = {"find": {"state": r"now (\w+)"}, "say": "${state}"}
    script = [step for n in (1, 2, 3) for step in ({"prompt": n, "call": {"status": {}}}, tell)]
    found = trials(
        prompt=["Where is it?", "And now?", "And at last?"],
        before_prompt={2: "restart", 3: "restart"},
        tools={"status": {"description": "Ask.", "results": results}},
        script=script,
        expect={"answer_contains": "sent", "calls": {"status": 3}},
    )
    assert [trial.outcome for trial in found] == ["passed", "passed"]


HELPERS = {"subagents": {"reader": {"description": "Reads.", "prompt": "Read."}}}
READ = {"read_file": {"path": "a-name-that-is-long-enough.md"}}


def with_schema(**schema):
    return {"tools": {"look": {"input_schema": schema, "returns": "x"}}}


def with_result(**input):
    return {"tools": {"look": TOOL | {"results": [{"input": input}]}}}


def delegating(**input):
    return {"settings": HELPERS, "script": [{"call": {"delegate": input}, "child": [DONE]}]}


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"script": [{"blocks": [{"type": "text", "text": 5}]}]}, "expected text in quotes"),
        ({"script": [{"blocks": [{"type": "text", "txt": "a"}]}]}, "Did you mean 'text'?"),
        ({"script": [{"blocks": [{"type": "tool_us", "name": "a"}]}]}, "Did you mean 'tool_use'?"),
        (with_schema(properties={"a": {"pattern": "("}}), "expected a regular expression"),
        (with_schema(properties={"a": {"$ref": "#/$defs/b"}}), "which it does not hold"),
        (with_schema(properties={"order_id": {}}, required=["orderid"]), "Did you mean 'order_id'?"),
        ({"settings": {"output_schema": {"requird": ["a"]}}}, "Did you mean 'required'?"),
        ({"expect": {"answer_contains": ""}}, "checks nothing"),
        (with_result(nme="a"), "Did you mean 'name'?"),
        (with_result(), "'name' is a required property"),
        (delegating(agent="raeder", task="Read it."), "Did you mean 'reader'?"),
        (delegating(agent="reader", tsak="Read it."), "Did you mean 'task'?"),
        ({"settings": HELPERS, "script": [{"call": READ, "child": [DONE]}]}, "must be to delegate"),
    ],
)  # fmt: skip
def test_check_names_what_could_never_work(keys, says):
    assert says in mistakes(**keys)


@IN_ONE_FOLDER
@given(st.sampled_from([word for word in keywords() if len(word) > 4]), st.data())
def test_a_keyword_that_lost_a_letter_is_a_mistake_at_any_depth(keyword, data):
    at = data.draw(st.integers(0, len(keyword) - 1))
    slip = keyword[:at] + keyword[at + 1 :]
    assume(slip not in keywords())
    schema = {slip: True}
    for depth in data.draw(st.lists(st.sampled_from(["properties", "$defs"]), max_size=2)):
        schema = {depth: {"a": {"items": schema}}}
    assert f"'{slip}' is no keyword" in mistakes(**with_schema(**schema))


VALUES = st.none() | st.sampled_from([5, True, "a", "", ["a"], {"a": 1}, {}])
KEYS = st.sampled_from(["text", "thinking", "signature", "data", "name", "id", "input"])
KINDS = st.sampled_from(["text", "thinking", "redacted_thinking", "tool_use", "server_tool_use", 5])


@pytest.mark.slow
def test_any_block_that_passes_check_can_be_played():
    passing = {}

    @settings(max_examples=600)
    @given(KINDS, st.dictionaries(KEYS, VALUES, max_size=2))
    def collect(kind, keys):
        block = {"type": kind, **keys}
        if not mistakes(script=[{"blocks": [block]}]):
            passing[json.dumps(block)] = block

    collect()
    for number, block in enumerate(passing.values()):
        task(f"tasks/{number}", script=[{"blocks": [block]}, DONE])
    found = compare.run("tasks", "handrolled").trials
    assert len(found) > 20 and not [trial.detail for trial in found if trial.outcome == "error"]


@given(st.permutations(["all", "cache", "typo"]), st.sampled_from(["handrolled", "sdk-bare"]))
@IN_ONE_FOLDER
def test_a_misspelt_upgrade_is_refused_wherever_it_stands(upgrades, base):
    with pytest.raises(InputError, match="no upgrade is named"):
        compare.run("tool_dispatch", "+".join([base, *upgrades]))
    assert not Path("runs").exists()


@given(st.dictionaries(st.text("ab1.", max_size=2), st.sampled_from(["ab", "1", 1]), max_size=3))
def test_patterns_mean_what_they_do_in_jsonschema_and_may_name_any_letter(value):
    def schema(letter):
        rules = {f"^{letter}": {"type": "string"}, "1": {"pattern": f"^{letter}+$"}}
        return {"patternProperties": rules, "additionalProperties": False}

    is_valid = jsonschema.Draft202012Validator(schema("[a-z]")).is_valid(value)
    assert (not schema_mistakes(schema(r"\p{L}"), value)) == is_valid


def test_a_schema_that_backtracks_does_not_hang_check():
    keys = with_schema(properties={"a": {"pattern": r"^(a|aa)+\1$"}})
    said = mistakes(script=[{"call": {"look": {"a": "a" * 80 + "b"}}}], **keys)
    assert "does not match" in said
