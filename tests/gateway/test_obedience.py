"""The scripted model does what a request asks, and knows only what it says."""

import json

import pytest

from tests.gateway.test_scripted import OLDER, assistant, post, user
from tests.support import ANSWER, READ, gateway

TASK = "What did the pilot cost?"
SCHEMA = {"type": "object", "properties": {"plan": {"type": "string"}}, "required": ["plan"]}
TOOLS = [{"name": "read_file", "input_schema": {}}, {"name": "plan", "input_schema": SCHEMA}]


def reply(served, *messages, **more):
    return post(served, *messages, tools=TOOLS, **OLDER | more).json()


def result_for(call, text):
    return user({"type": "tool_result", "tool_use_id": call["id"], "content": text})


def after_reading(served, text):
    (call,) = reply(served, user(TASK))["content"]
    return [user(TASK), assistant(call), result_for(call, text)]


def test_a_forced_tool_is_called_and_uses_no_step():
    with gateway([READ, ANSWER], TASK) as served:
        (forced,) = reply(served, user(TASK), tool_choice={"type": "tool", "name": "plan"})[
            "content"
        ]
        (then,) = reply(served, user(TASK), assistant(forced), result_for(forced, "ok"))["content"]
    assert (forced["name"], list(forced["input"]), then["name"]) == ("plan", ["plan"], "read_file")


def test_calls_come_one_at_a_time_when_the_request_says_so():
    choice = {"type": "auto", "disable_parallel_tool_use": True}
    with gateway([{"call": [{"read_file": {"path": p}} for p in "ab"]}], TASK) as served:
        replies = [reply(served, user(TASK), tool_choice=choice)["content"] for _ in "ab"]
    assert [[call["input"]["path"] for call in content] for content in replies] == [["a"], ["b"]]


def test_with_tools_off_there_is_no_call():
    with gateway([READ | {"times": "forever"}], TASK) as served:
        history = after_reading(served, "Nothing yet.")
        wrap_up = reply(served, *history, user("Answer now."), tool_choice={"type": "none"})
    assert [block["type"] for block in wrap_up["content"]] == ["text"]


def test_a_task_that_is_gone_cannot_be_answered():
    with gateway([READ, ANSWER], TASK) as served:
        history = after_reading(served, "It cost 4200.")
        assert "4200" not in json.dumps(reply(served, user("Go on."), *history[1:])["content"])


@pytest.mark.parametrize(
    ("words", "more"),
    [
        ("Please condense our progress so far.", {}),
        ("Write a short hand-off note on this session.", {}),
        ("Jot down whatever matters, then recap.", {"tool_choice": {"type": "none"}}),
    ],
)
def test_any_request_for_notes_gets_them_and_uses_no_step(words, more):
    with gateway([READ, ANSWER], TASK) as served:
        history = after_reading(served, "It cost 4200.")
        notes = reply(served, *history, user(words), **more)["content"][0]["text"]
        assert TASK in notes and "cost 4200" in notes
        assert reply(served, user(notes))["content"][0]["text"] == "It cost 4200."


def test_asked_afresh_after_a_cut_the_answer_starts_again():
    script = [{"say": "The first half", "stop": "max_tokens"}, {"say": " and the second."}]
    with gateway(script, TASK) as served:
        again = [reply(served, user(TASK))["content"][0]["text"] for _ in script]
    assert again == ["The first half", "The first half and the second."]


@pytest.mark.parametrize(("second", "says"), [("It cost 7.", "It cost 7."), ("No.", "could not")])
def test_a_missing_fact_is_sought_another_way_once(second, says):
    other = {"call": {"read_file": {"path": "other.md"}}}
    with gateway([READ, ANSWER | {"else": [other]}], TASK) as served:
        history = after_reading(served, "Nothing here.")
        (call,) = reply(served, *history)["content"]
        last = reply(served, *history, assistant(call), result_for(call, second))
    assert call["input"] == {"path": "other.md"} and says in last["content"][0]["text"]


def test_a_script_can_send_what_bug_reports_describe():
    same = {"type": "tool_use", "id": "twice", "name": "read_file", "input": {"path": "a"}}
    search = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}
    malformed = {"type": "tool_use", "name": "read_file", "input": '{"path": "a'}
    script = [{"think": "", "blocks": [{"type": "redacted_thinking"}, search, same, same]}]
    with gateway([*script, {"blocks": [malformed]}], TASK) as served:
        content = post(served, user(TASK), tools=TOOLS).json()["content"]
        stream = post(served, user(TASK), tools=TOOLS, stream=True).text
    assert [block["type"] for block in content[:2]] == ["thinking", "redacted_thinking"]
    assert content[0]["thinking"] == "" and content[2] == search
    assert [call["id"] for call in content[3:]] == ["twice", "twice"]
    events = [json.loads(line[6:]) for line in stream.splitlines() if line.startswith("data: ")]
    assert "".join(e.get("delta", {}).get("partial_json", "") for e in events) == '{"path": "a'
