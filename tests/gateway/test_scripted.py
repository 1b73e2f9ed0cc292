"""The gateway as a client meets it."""

import base64
import io
import json
import re

import anthropic
import httpx2
import PIL.Image
import pytest

from compare.api import models, prices
from tests.support import ANSWER, gateway

TOOLS = [{"name": "mcp__box__write_file", "input_schema": {"type": "object"}}]
OLDER = {"model": "claude-haiku-4-5"}
MARK = {"cache_control": {"type": "ephemeral"}}
USE = {"type": "tool_use", "id": "a", "name": "x", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "ok"}
SYSTEM = {"role": "system", "content": "note"}
SEARCHING = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}
WRITE = {"call": {"write_file": {"path": "a", "content": "some long text"}}}


def user(*content):
    return {"role": "user", "content": [text(c) if isinstance(c, str) else c for c in content]}


def assistant(*content):
    return user(*content) | {"role": "assistant"}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def image(size=(200, 200), **changes):
    file = io.BytesIO()
    PIL.Image.effect_noise(size, 99).save(file, "PNG")
    data = base64.b64encode(file.getvalue()).decode()
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": "image/png", "data": data} | changes,
    }


def body(*messages, **more):
    return {
        "model": "claude-sonnet-5-6",
        "max_tokens": 99,
        "tools": TOOLS,
        "messages": list(messages),
        **more,
    }


def post(served, *messages, path="/v1/messages", version="2023-06-01", **more):
    url, session = served
    return httpx2.post(
        url + path,
        content=json.dumps(body(*messages, **more)),
        headers={"x-api-key": session.token, "anthropic-version": version},
    )


def answer_in(schema):
    return {"output_config": {"format": {"type": "json_schema", "schema": {"properties": schema}}}}


@pytest.mark.parametrize(
    ("messages", "more", "says"),
    [
        (
            [user("q"), assistant(USE), user("no")],
            {},
            "messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: a.",
        ),
        (
            [user("q"), assistant(USE), user("first", RESULT)],
            {},
            "messages.1: `tool_use` ids were found without",
        ),
        (
            [user("q"), assistant("a"), user(RESULT)],
            {},
            "messages.2.content.0: unexpected `tool_use_id` found in `tool_result` blocks: a.",
        ),
        (
            [user("q"), assistant(USE, USE), user(RESULT)],
            {},
            "messages.1.content.1: `tool_use` ids must be unique",
        ),
        ([user("")], {}, "messages: text content blocks must be non-empty"),
        (
            [user("q"), assistant(), user("q")],
            {},
            "messages.1: all messages must have non-empty content",
        ),
        (
            [user("q"), assistant(USE), user(RESULT | {"content": "", "is_error": True})],
            {},
            "messages.2.content.0.tool_result: content cannot be empty",
        ),
        (
            [
                user("q"),
                assistant({"type": "thinking", "thinking": "t", "signature": "x"}),
                user("q"),
            ],
            {},
            "messages.1.content.0: Invalid `signature`",
        ),
        ([user("word " * 400)], {}, "prompt is too long: 849 tokens > 400 maximum"),
        ([user(" \n")], {}, "messages: text content blocks must contain non-whitespace text"),
        ([user("q")], {"max_tokens": 999_999}, "max_tokens: 999999 > 128000, which is the maximum"),
        ([user("q")], {"temperature": 0}, "`temperature` is deprecated"),
        (
            [user("q")],
            {"tool_choice": {"type": "any"}},
            'tool_choice: type "tool" and "any" are not',
        ),
        (
            [user("q")],
            {"thinking": {"type": "disabled"}},
            '"thinking.type.disabled" is not supported',
        ),
        (
            [user("q")],
            OLDER | {"output_config": {"effort": "low"}},
            "This model does not support the effort",
        ),
        (
            [user(image(data="not base64!"))],
            {},
            "messages.0.content.0.image.source.base64.data: invalid",
        ),
        (
            [user(image(media_type="text/plain"))],
            {},
            "messages.0.content.0.image.source.base64.media_type",
        ),
        (
            [user(image(media_type="image/gif"))],
            {},
            "messages.0.content.0.image.source.base64.data: Image does",
        ),
        (
            [user("q"), assistant(USE), user(RESULT | {"content": [image((9000, 1))]})],
            {},
            "messages.2.content.0.tool_result.content.0.image.source.base64.data: At least one",
        ),
        (
            [user(*[text("q", **MARK)] * 5)],
            {},
            "A maximum of 4 blocks with cache_control may be provided. Found 5.",
        ),
        ([user("q"), assistant("a")], {}, "This model does not support assistant message prefill."),
        (
            [user("\ud83d")],
            {},
            "The request body is not valid JSON: no low surrogate in string: line 1",
        ),
        ([user("q")], {"tools": TOOLS * 2}, "tools: Tool names must be unique."),
        ([{"role": "user", "content": None}], {}, "messages.0.content: Field required"),
        (["q"], {}, "messages.0.content: Field required"),
        ([], {}, "messages: at least one message is required"),
        (
            [user("q")],
            {"tools": [TOOLS[0] | {"input_schema": {"anyOf": []}}]},
            "tools.0.custom.input_schema",
        ),
        (
            [user("q")],
            OLDER | {"temperature": 1, "version": "2026-10-21"},
            "temperature: Extra inputs",
        ),
        ([SYSTEM, user("q")], {}, 'messages.0: Unexpected role "system"'),
        (
            [user("q"), SYSTEM],
            {"model": "claude-sonnet-4-6"},
            'messages.1: Unexpected role "system"',
        ),
        ([user("q"), {"role": "system"}], {}, "messages.1.content: Field required"),
        (
            [user("q")],
            {"model": "claude-fable-5-1", "tool_choice": {"type": "any"}},
            "tool_choice: type",
        ),
        (
            [user("q")],
            {"model": "claude-fable-5", "thinking": {"type": "disabled"}},
            '"thinking.type.disabled"',
        ),
        (
            [user("q")],
            answer_in({"n": {"minimum": 1}}),
            "output_config.format.schema: property 'minimum'",
        ),
        (
            [user("q")],
            answer_in({"n": {"items": {"nullable": True}}}),
            "output_config.format.schema: property 'null",
        ),
        (
            [user("q"), assistant(SEARCHING), user("Go on.")],
            {},
            "messages.1: `web_search` tool use with id `s`",
        ),
    ],
)
def test_it_refuses_what_the_api_refuses_and_keeps_the_step(messages, more, says):
    with gateway([{"say": "Kept."}], context_window=400) as served:
        refused = post(served, *messages, **more)
        assert refused.status_code == 400 and refused.json()["error"]["message"].startswith(says)
        assert refused.headers["x-should-retry"] == "false"
        assert post(served, user("q")).json()["content"] == [text("Kept.")]


@pytest.mark.parametrize(
    ("messages", "more"),
    [
        (
            [user("q \\ud83d 😀"), user("more"), SYSTEM, assistant(USE), user(RESULT, "after")],
            {"unknown_field": 1},
        ),
        ([user("q"), assistant("a", SEARCHING)], {}),
        ([user("q"), assistant(USE, SEARCHING), user(RESULT)], {}),
        ([user("q"), {"role": "system", "output_config": {"effort": "low"}}], {}),
        ([user("q"), {"role": "system", "content": [], "output_config": {"effort": "low"}}], {}),
        ([user("q")], answer_in({"minimum": {"type": "integer"}})),
        (
            [user("q")],
            {"model": "claude-fable-5", "tool_choice": {"type": "tool", "name": TOOLS[0]["name"]}},
        ),
    ],
)
def test_it_accepts_what_the_api_accepts(messages, more):
    with gateway([{"say": "a"}]) as served:
        assert post(served, *messages, **more).status_code == 200
        assert "no step left" in post(served, user("q")).json()["error"]["message"]


@pytest.mark.parametrize(
    "model", ["claude-opus-4-9", "claude-opus-4-10", "claude-sonnet-4-7", "claude-sonnet-5-7"]
)
def test_an_unknown_model_is_not_taken_for_an_older_one(model):
    with gateway([{"say": "a"}]) as served:
        assert (
            post(served, user("q"), model=model, output_config={"effort": "low"}).status_code == 200
        )
    assert models.lookup(model) is models.UNKNOWN and prices.lookup(model) is None


@pytest.mark.parametrize(
    "model",
    [
        "claude-haiku-4-5-20251001",
        "claude-sonnet-4-0",
        "claude-opus-4-1-20250805",
        "claude-3-opus-latest",
    ],
)
def test_a_date_or_an_alias_is_no_other_model(model):
    assert "effort" in models.lookup(model).refuses and prices.lookup(model)


def test_the_latest_fact_is_that_of_the_latest_call_whichever_result_came_first():
    results = [RESULT | {"content": "cost 1"}, RESULT | {"tool_use_id": "b", "content": "cost 2"}]
    with gateway([ANSWER | {"times": 2}]) as served:
        for sent in (results, results[::-1]):
            reply = post(served, user("q"), assistant(USE, USE | {"id": "b"}), user(*sent))
            assert reply.json()["content"] == [text("It cost 2.")]


def test_a_request_for_no_tokens_warms_the_cache_and_uses_up_no_step():
    with gateway([{"say": "Kept."}]) as served:
        warm = post(served, user("word " * 900), max_tokens=0, **MARK).json()
        reply = post(served, user("word " * 900), **MARK).json()
    assert (warm["content"], reply["content"]) == ([], [text("Kept.")])
    assert (
        reply["usage"]["cache_read_input_tokens"]
        == warm["usage"]["cache_creation_input_tokens"]
        > 0
    )


def test_thinking_outlives_reordered_tools_and_an_edit_only_if_asked():
    tools = [*TOOLS, {"name": "other", "input_schema": {}}]
    drop = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
    with gateway([{"think": "Hm.", "say": "a", "times": 3}]) as served:
        said = assistant(*post(served, user("q"), tools=tools).json()["content"])
        statuses = [
            post(served, user("q"), said, user("q"), tools=tools[::-1]).status_code,
            post(served, user("edited"), said, user("q"), tools=tools).status_code,
            post(served, user("edited"), said, user("q"), tools=tools, thinking=drop).status_code,
        ]
    assert statuses == [200, 400, 200]


def test_a_turn_is_paused_only_for_an_agent_with_a_server_tool():
    script = [{"say": "a", "stop": "pause_turn"}, {"say": "b", "faults": [{"status": 529}]}]
    search = [{"type": "web_search_20250305", "name": "web_search"}]
    with gateway(script) as served:
        paused = post(served, user("q"), tools=search).json()
    assert (paused["stop_reason"], paused["content"][-1]["type"]) == (
        "pause_turn",
        "server_tool_use",
    )
    with gateway(script) as served:
        assert post(served, user("q")).status_code == 529
        assert post(served, user("q")).json()["content"] == [text("b")]


def test_a_stream_has_the_habits_of_the_hosted_api():
    with gateway([{"say": "naïve", "call": {"write_file": {}}}]) as (url, session):
        sent = {"json": body(user("q"), stream=True), "headers": {"x-api-key": session.token}}
        with httpx2.stream("POST", f"{url}/v1/messages", **sent) as response:
            chunks = list(response.iter_raw())
    whole = b"".join(chunks).decode()
    assert chunks[0].endswith("ï".encode()[:1]) and "naï" in whole
    assert re.findall(r'"partial_json": "(.*?)"', whole) == [""]


@pytest.mark.parametrize(
    ("more", "note"),
    [
        ({}, ("thinking", "")),
        ({"thinking": {"type": "adaptive", "display": "updates"}}, ("thinking", "word " * 50)),
        (OLDER, ("text", "word " * 50)),
    ],
)
def test_a_long_note_before_a_call_comes_as_thinking_on_the_default_model(more, note):
    with gateway([WRITE | {"say": "word " * 50}]) as served:
        block = post(served, user("q"), **more).json()["content"][0]
    assert (block["type"], block[block["type"]]) == note


def test_it_accepts_what_recordings_show_the_api_accepting():
    searched = {"type": "web_search_tool_result", "tool_use_id": "s", "content": {"type": "error"}}
    with gateway([{"say": "a", "times": "forever"}]) as served:
        for history, more in (
            ([user("q"), assistant(searched, "One", " ", "two"), user("q")], {}),
            ([user("q"), assistant("The answer is")], OLDER | {"temperature": 0.2}),
        ):
            assert post(served, *history, **more).status_code == 200


def test_tokens_follow_the_model_and_a_picture_is_billed_by_its_pixels():
    def count(*content, **more):
        return post(served, user(*content), path="/v1/messages/count_tokens", **more).json()[
            "input_tokens"
        ]

    with gateway([ANSWER]) as served:
        assert count("q", image()) - count("q") == 64
        assert count("word " * 1000, tools=[]) == 1309
        assert count("word " * 1000, tools=[], **OLDER) == 1009
        assert count("q", tool_choice={"type": "any"}, **OLDER) - count("q", **OLDER) == 588 - 496


def test_models_are_listed():
    with gateway([ANSWER]) as (url, session):
        client = anthropic.Anthropic(base_url=url, api_key=session.token)
        assert "claude-sonnet-5-6" in [model.id for model in client.models.list()]
        assert client.models.retrieve("claude-haiku-4-5-20251001").max_input_tokens == 200_000
        with pytest.raises(anthropic.NotFoundError):
            client.models.retrieve("claude-sonet")


@pytest.mark.parametrize(
    ("more", "thoughts"),
    [
        ({}, [""]),
        ({"thinking": {"type": "adaptive", "display": "summarized"}}, ["A long thought. " * 9]),
        (OLDER, []),
        (OLDER | {"thinking": {"type": "enabled"}}, ["A long thought. " * 9]),
    ],
)
def test_thinking_is_as_the_model_and_the_request_have_it(more, thoughts):
    with gateway([{"think": "A long thought. " * 9, "say": "a"}]) as served:
        reply = post(served, user("q"), **more).json()
    assert [block["thinking"] for block in reply["content"][:-1]] == thoughts
    assert (reply["usage"]["output_tokens"] > 25) == bool(thoughts)


def test_only_a_trials_token_is_served():
    with gateway([ANSWER]) as (url, session):
        assert (
            httpx2.post(
                f"{url}/v1/messages", json=body(user("q")), headers={"x-api-key": "x"}
            ).status_code
            == 401
        )
        assert not session.record.exchanges


def test_a_stream_and_a_body_give_the_same_message():
    with gateway([WRITE | {"think": "Hm.", "say": "é", "times": 2}]) as (url, session):
        client = anthropic.Anthropic(base_url=url, api_key=session.token)
        whole = client.messages.create(**body(user("q")))
        with client.messages.stream(**body(user("q"))) as stream:
            streamed = stream.get_final_message()
        counted = client.messages.count_tokens(model=whole.model, messages=[user("q")], tools=TOOLS)
    for reply in (whole, streamed):
        thought, said, call = reply.content
        assert (thought.signature, said.text, reply.stop_reason) == (
            whole.content[0].signature,
            "é",
            "tool_use",
        )
        assert (call.name, call.input) == (TOOLS[0]["name"], WRITE["call"]["write_file"])
        assert (reply.usage.input_tokens, reply.usage.output_tokens) == (counted.input_tokens, 97)


def test_max_tokens_clips_the_last_call():
    with gateway([WRITE | {"stop": "max_tokens", "times": 2}]) as served:
        assert post(served, user("q")).json()["content"][0]["input"] == {"path": "a"}
        lines = post(served, user("q"), stream=True).text.splitlines()
    deltas = [
        json.loads(line[6:])["delta"]["partial_json"] for line in lines if "partial_json" in line
    ]
    assert "".join(deltas) == '{"path": "a", "content": "some lo'


def test_thinking_is_valid_only_while_its_history_is_unchanged():
    with gateway([{"think": "Hm.", "say": "a", "times": "forever"}]) as served:
        history = [user("q")]
        for _ in range(3):
            history += [assistant(*post(served, *history).json()["content"]), user("q")]
        edited = [user("edited"), *history[1:]]
        assert post(served, *edited).status_code == 400
        assert post(served, *edited, **OLDER).status_code == 200
        assert post(served, user(text("q", **MARK)), *history[1:]).status_code == 200
        for dropped, status in ((1, 200), (3, 400)):  # Only the oldest may go.
            shorter = [*history[:dropped], assistant("a"), *history[dropped + 1 :]]
            assert post(served, *shorter).status_code == status


def test_facts_come_from_the_user_and_tools_and_the_last_one_wins():
    hidden = "<system-reminder>cost 4</system-reminder>"
    with gateway([ANSWER | {"say": "${cost} for $5 or ${x}"}, ANSWER, {"say": "never"}]) as served:
        history = [
            user("cost 1"),
            assistant(USE),
            user(RESULT | {"content": f"cost 2 {hidden}"}),
            assistant("cost 3"),
            user("?"),
        ]
        assert post(served, *history).json()["content"] == [text("2 for $5 or ${x}")]
        assert "could not find" in post(served, user("?")).json()["content"][0]["text"]
        assert post(served, user("?")).status_code == 400


def test_side_calls_use_no_step_and_a_summary_keeps_only_what_it_was_told():
    with gateway([{"say": "first"}, ANSWER]) as served:
        post(served, user("q"))
        post(served, user("Give this a title."), tools=[])
        asked = [user("It cost 7 euros."), user("Please summarise the conversation.")]
        summary = post(served, *asked).json()["content"][0]["text"]
        assert "cost 7\n" in summary and "ideal" in summary and "pilot" not in summary
        assert post(served, user(summary)).json()["content"] == [text("It cost 7.")]
    assert [e.kind for e in served[1].record.exchanges] == ["turn", "side", "summary", "turn"]


def test_the_cache_has_a_minimum_looks_back_twenty_blocks_and_minds_tool_choice():
    def read(*messages, **more):
        usage = post(served, *messages, **MARK | more).json()["usage"]
        return usage["cache_read_input_tokens"] and usage["input_tokens"] == 0

    with gateway([{"say": "a", "times": "forever"}]) as served:
        short, long = user("four " * 100), user("four " * 200)  # About 450 and 580 tokens.
        assert [read(short), read(short), read(long), read(long)] == [0, 0, 0, True]
        assert [read(long, **OLDER), read(long, **OLDER)] == [0, 0]
        assert read(long, user(*["near"] * 20)) and not read(long, user(*["far"] * 21))
        calls = [USE | {"id": str(n)} for n in range(30)]
        results = [RESULT | {"tool_use_id": str(n)} for n in range(30)]
        assert read(long, assistant(*calls), user(*results))
        assert not read(long, tool_choice={"type": "none"})


def test_an_hours_cache_is_billed_as_such():
    with gateway([{"say": "a"}]) as served:
        post(served, user("four " * 1000), cache_control={"type": "ephemeral", "ttl": "1h"})
    (exchange,) = served[1].record.exchanges
    assert exchange.cost_usd == pytest.approx(exchange.tokens.cache_write * 4e-6, rel=0.01)


def test_faults_strike_in_order_and_then_the_same_step_is_served():
    drops = [{"drop": how} for how in ("before", "midway", "eof", "error_event")]
    faults = [{"status": 429, "retry_after": 2, "times": 2}, *drops, {"stall": 0.05}]
    with gateway([{"faults": faults, "say": "abcd"}]) as served:
        for _ in range(2):
            limited = post(served, user("q"))
            assert (limited.status_code, limited.headers["retry-after"]) == (429, "2")
        for _ in range(2):
            with pytest.raises(httpx2.TransportError):
                post(served, user("q"), stream=True)
        ended, errored, whole = (post(served, user("q"), stream=True).text for _ in range(3))
    assert '"ab"' in ended and '"cd"' not in ended and "message_stop" not in ended
    assert "overloaded_error" in errored and "message_stop" in whole
    assert [e.ending for e in served[1].record.exchanges] == ["error"] * 2 + ["broken"] * 4 + [
        "whole"
    ]
