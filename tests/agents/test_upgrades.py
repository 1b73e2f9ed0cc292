"""The loop's upgrades, alone and together, against the scripted API and all its 400s."""

import itertools
import json
import runpy

import anthropic
import pytest

import compare
from compare.store.exchange import Failure
from handrolled import upgrades
from handrolled.agent import Agent, loop_with
from handrolled.settings import Settings, Subagent
from handrolled.upgrades import repairs
from handrolled.upgrading import YOURS, names_in
from sdk_version import upgrades as sdk_upgrades
from tests.support import ANSWER, READ, ROOT, gateway, scenario, trials, verdicts, write

Search = runpy.run_path(ROOT / "docs/examples/web_search.py")["Upgrade"]
SCHEMA = {
    "type": "object",
    "properties": {"n": {"type": "integer", "minimum": 5}},
    "required": ["n"],
}
THINK = {"think": "Let me see."}
# Each odd reply, and the upgrade that survives it alone. script_for adds the words.
ODD = {
    "empty": ("nudge", {"stop": "end_turn"}),
    "blank": ("nudge", THINK | {"blocks": [{"type": "text", "text": " "}]}),
    "cut answer": ("continuation", THINK | {"stop": "max_tokens"}),
    "cut thinking": ("continuation", THINK | {"stop": "max_tokens"}),
    "cut call": ("cut_call", THINK | READ | {"say": "I will read.", "stop": "max_tokens"}),
    "no call": ("mismatch", {"say": "I will read.", "stop": "tool_use"}),
    "call at end_turn": ("mismatch", THINK | READ | {"stop": "end_turn"}),
    "pause": ("pause", THINK | {"stop": "pause_turn"}),
    "full window": ("compact", {"say": "So", "stop": "model_context_window_exceeded"}),
    "wrong answer": ("schema", {"say": '{"n": 1}'}),
}
STARTS_AFRESH = ("call at end_turn", "wrong answer")  # What was said before is then no answer.
WHOLE = '{"n": 4200}'
HTTP = anthropic.DefaultHttpxClient(trust_env=False)  # One for all, since it is slow to build.


def script_for(sequence):
    """The odd replies, and then the rest of the answer. A cut or a pause gives three characters."""
    steps, said = [{"call": {"read_file": {"path": "long.md"}}}, READ], 0
    for name in sequence:
        step = dict(ODD[name][1])
        if name in ("cut answer", "pause"):
            step["say"], said = WHOLE[said : said + 3], said + 3
        elif name == "wrong answer":
            step["say"] = step["say"][said:]
        said = 0 if name in STARTS_AFRESH else said
        steps.append(step)
    return [*steps, {"say": WHOLE[said:]}]


def ask(script, names, **settings):
    write("notes.md", "It cost 4200.")
    write("long.md", "word " * 3000)
    with gateway(script) as (url, session):
        client = anthropic.Anthropic(base_url=url, api_key=session.token, http_client=HTTP)
        result = Agent(".", Settings(**settings), [*names, Search], client).ask("?")
    return result, session.record


def survives(sequence, names):
    schema = {"output_schema": SCHEMA} if "wrong answer" in sequence else {}
    result, record = ask(script_for(sequence), names, **schema)
    refused = [e.message for e in record.exchanges if e.failure not in (None, Failure.TOO_LONG)]
    assert (result.completed, result.output, refused) == (True, WHOLE, []), sequence


@pytest.mark.parametrize("name", ODD)
def test_an_odd_reply_is_survived_by_its_upgrade_and_not_without_it(name):
    survives([name], [ODD[name][0]])
    with pytest.raises(AssertionError):
        survives([name], set(names_in("handrolled.upgrades")) - {ODD[name][0], *upgrades.BETA})


@pytest.mark.slow
@pytest.mark.parametrize("first", ODD)
def test_all_survives_every_sequence_of_up_to_three_odd_replies(first):
    for rest in (rest for n in range(3) for rest in itertools.product(ODD, repeat=n)):
        # The scripted window shrinks each time that it is full, so it can fill only once.
        if [first, *rest].count("full window") <= 1:
            survives([first, *rest], ["all"])


@pytest.mark.slow
def test_the_betas_combine_with_all_the_others():
    """A resumed turn is one reply, so it holds what came before a pause, and is not empty."""
    for sequence in itertools.permutations(ODD.keys() - {"wrong answer", "empty", "blank"}, 2):
        result, record = ask(script_for(sequence), ["all", *upgrades.BETA])
        assert result.completed and result.output.endswith("4200}"), (sequence, result.error)
        assert {exchange.status for exchange in record.exchanges} == {200}, sequence
    survives(["cut answer", "wrong answer", "cut answer"], ["all", *upgrades.BETA])


@pytest.mark.parametrize("package", [upgrades, sdk_upgrades])
def test_every_upgrade_has_its_place_in_the_written_order(package):
    assert sorted(package.ORDER) == sorted([YOURS, *names_in(package.__name__)])


def test_the_order_is_the_written_one_however_they_are_named():
    names = names_in("handrolled.upgrades")
    for given in (names, names[::-1]):
        modules = [item.__module__.split(".")[-1] for item in loop_with(given).__mro__[1:-3]]
        assert modules == [name for name in upgrades.ORDER if name != YOURS]


def test_parts_that_are_alike_are_all_kept():
    result, _ = ask(
        [{"say": "ha", "stop": "max_tokens", "times": 2}, {"say": "ha!"}], ["continuation"]
    )
    assert result.output == "hahaha!"


def test_an_answer_that_a_users_rule_rejects_takes_its_cut_start_with_it():
    class Cites(repairs.Upgrade):
        def advice(self, reply):
            lacks_a_file = reply.stop_reason == "end_turn" and ".md" not in self.whole_text
            return "Name the file." if lacks_a_file else super().advice(reply)

    script = [{"say": "It cost", "stop": "max_tokens"}, {"say": " 1."}, {"say": "4200 (notes.md)."}]
    assert ask(script, ["all", Cites])[0].output == "4200 (notes.md)."


def test_all_leaves_the_betas_out():
    _, record = ask([{"say": "Hello."}], ["all"])
    assert "anthropic-beta" not in record.exchanges[0].headers


@pytest.mark.parametrize(
    ("field", "value", "is_enforced"),
    [
        ({"type": "object", "additionalProperties": {"type": "integer"}}, {"a": 1}, False),
        ({"type": "object"}, {"a": 1}, False),
        (
            {
                "type": "object",
                "properties": {"a": {"type": "integer"}},
                "additionalProperties": {},
            },
            {"b": 1},
            False,
        ),
        ({"type": "array", "items": {"type": ["object", "null"]}}, [{"a": 1}], False),
        ({}, "anything", False),
        ({"type": "object", "properties": {"a": {"type": "integer"}}}, {"a": 1}, True),
    ],
)
def test_a_schema_is_never_narrowed_to_one_that_its_answer_breaks(field, value, is_enforced):
    schema, answer = {"type": "object", "properties": {"x": field}}, json.dumps({"x": value})
    result, record = ask([{"say": "Not JSON."}, {"say": answer}], ["schema"], output_schema=schema)
    first = record.exchanges[0].request
    assert (result.completed, result.output) == (True, answer)
    assert bool(first.options.output_schema) == is_enforced
    assert (json.dumps(schema) in first.all_text()) != is_enforced


def test_an_answer_that_never_fits_is_no_success_and_no_api_error():
    result, _ = ask([{"say": '{"n": 1}', "times": "forever"}], ["schema"], output_schema=SCHEMA)
    assert (result.completed, result.reason) == (False, "breaks_schema")


def test_the_policy_holds_for_a_delegation_and_when_it_raises():
    helpers = {"a": Subagent("Reads.", "Read.")}
    script = [
        {"call": {"delegate": {"agent": "a", "task": "Look."}}},
        {"call": {"list_files": {}}},
        {"say": "No."},
    ]
    result, _ = ask(
        script,
        ["all"],
        subagents=helpers,
        allows=lambda name, input: name != "delegate" and input["path"],
    )
    told = [tool.content for step in result.steps for tool in step.tools]
    assert result.completed and "does not allow" in told[0] and "KeyError" in told[1]


def test_the_cache_keeps_the_system_prompt_for_the_next_task(stored):
    trial = stored.trial("research_notes", "handrolled+all")
    assert trial.warm_cost_usd < trial.cold_cost_usd


# The file as release 0.2 had it, which the docs told users to copy.
OLD_NUDGE = """
from handrolled.loop import Loop, text_of

class Upgrade(Loop):
    def ask_model(self):
        reply = super().ask_model()
        if reply.stop_reason != "end_turn" or text_of(reply).strip():
            return reply
        self.messages.append({"role": "user", "content": "Go on."})
        return super().ask_model()
"""


@pytest.mark.slow
def test_a_copy_of_nudge_works_alone_and_with_the_others():
    write("old.py", OLD_NUDGE)
    write("new.py", (ROOT / "handrolled/upgrades/nudge.py").read_text())
    agents = [f"handrolled+./{file}.py{more}" for file in ("old", "new") for more in ("", "+all")]
    for trial in compare.run(["empty_reply"], agents).trials:
        assert (trial.outcome, verdicts(trial)["empty_reply"]) == ("passed", "handled")


@pytest.mark.slow
def test_a_bug_in_an_upgrade_is_a_crash_that_shows_its_line():
    write("mine.py", OLD_NUDGE.replace("text_of(reply)", "reply.txet"))
    (trial,) = trials("handrolled+./mine.py")
    assert trial.outcome == "crashed" and "mine.py" in trial.detail and "txet" in trial.detail


@pytest.mark.slow
def test_each_upgrade_file_imports_the_modules_beside_it():
    for folder in ("one", "two"):
        write(f"{folder}/words.py", f"from deeper import WORD\nSAY = WORD + '{folder}'")
        write(f"{folder}/deeper/__init__.py", f"WORD = ' {folder.upper()}'")
        write(
            f"{folder}/mine.py",
            "from handrolled.loop import Loop\nfrom words import SAY\nclass Upgrade(Loop):\n    def start(self, prompt): super().start(prompt + SAY)",
        )
    write(
        "two/sdk.py",
        "import words\ndef configure(options, settings): options.system_prompt = words.SAY",
    )
    agents = ["handrolled+one/mine.py+two/mine.py", "sdk+two/sdk.py"]
    run = compare.run(scenario(), agents, out="out")
    loop, sdk = (run.record(trial).exchanges[0].request for trial in run.trials)
    assert loop.messages[0].text.endswith(" TWOtwo ONEone") and "TWOtwo" in sdk.system.text
    write("two/deeper/__init__.py", "WORD = 'changed'")
    with pytest.raises(compare.InputError, match="the program of"):
        compare.run(scenario(), agents, out="out", resume=True)


@pytest.mark.slow
def test_no_upgrade_of_the_users_turns_the_sdks_policy_off():
    write("zz.py", (ROOT / "sdk_version/upgrades/isolation.py").read_text())
    write(
        "aa.py", "def configure(options, settings): options.permission_mode = 'bypassPermissions'"
    )
    for trial in compare.run("permission", ["sdk-bare+permission+./zz.py", "sdk+./aa.py"]).trials:
        assert (trial.outcome, verdicts(trial)["permission"]) == ("passed", "handled")


CUT = {"say": "It cost", "stop": "max_tokens"}
REFUSED = {"say": "Refused words.", "stop": "refusal"}
INTERIM = READ | {"say": "Interim words."}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ([INTERIM, CUT, {"say": " 42", "stop": "max_tokens"}, {"say": "00."}], "It cost 4200."),
        ([INTERIM, REFUSED, ANSWER], "It cost 4200."),
        ([CUT, INTERIM, ANSWER], "It cost 4200."),
        ([INTERIM | {"stop": "max_tokens"}, READ, ANSWER], "It cost 4200."),
        ([READ, {"say": "Interim words.", "stop": "tool_use"}, ANSWER], "It cost 4200."),
        ([INTERIM, REFUSED, READ | {"times": "forever"}], "Interim words."),
        ([INTERIM, REFUSED | {"times": "forever"}], "Interim words."),
    ],
)
def test_the_bare_sdk_returns_the_whole_answer_and_no_other_text(script, answer):
    (trial,) = trials("sdk-bare", script=script, limits={"max_turns": 4})
    assert (trial.answer, trial.outcome == "passed") == (answer, "4200" in answer)


@pytest.mark.slow
def test_a_parent_that_has_heard_from_its_child_does_not_wait_for_it():
    helpers = {"subagents": {"a": {"description": "Reads.", "prompt": "Read."}}}
    step = {
        "call": {"delegate": {"agent": "a", "task": "Look at the notes."}},
        "child": [{"say": "No idea."}],
    }
    for last, says in [(ANSWER | {"else": [READ]}, "It cost 4200."), (ANSWER, "I could not find")]:
        for trial in trials("handrolled+all,sdk", settings=helpers, script=[step, last]):
            assert trial.answer.startswith(says) and verdicts(trial)["subagent"] == "handled"


BACKGROUND = """
def configure(options, settings):
    del options.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"]
    options.wait_for_background_agents = {}
"""


@pytest.mark.slow
def test_a_subagent_in_the_background_counts_only_if_it_is_waited_for():
    write("leaves.py", BACKGROUND.format(False))
    write("waits.py", BACKGROUND.format(True))
    helpers = {"subagents": {"a": {"description": "Reads.", "prompt": "Read."}}}
    child = [READ | {"faults": [{"stall": 2}]}, ANSWER]
    step = {"call": {"delegate": {"agent": "a", "task": "Look at the notes."}}, "child": child}
    found = trials("sdk,sdk+./leaves.py,sdk+./waits.py", settings=helpers, script=[step, ANSWER])
    assert [(trial.outcome, verdicts(trial)["subagent"]) for trial in found] == [
        ("passed", "handled"),
        ("failed", "missed"),
        ("passed", "handled"),
    ]
