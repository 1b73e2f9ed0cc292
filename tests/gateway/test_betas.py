"""Compaction and resumption, as the real client meets them, and what is not simulated."""

import inspect

import anthropic
import pytest

import compare
from compare.analysis.rejudge import repriced
from compare.api.usage import tokens_in
from tests.support import READ, cli, gateway, scenario, trials, verdicts, write

TOOLS = [{"name": "write_file", "input_schema": {"type": "object"}}]
SEARCH = {"type": "web_search_20250305", "name": "web_search"}
ASK = {"role": "user", "content": "?"}
LONG = [{"role": "user", "content": "? The code is 77. " + "word " * 2000}]
FIND = {"think": "Hm.", "find": {"code": r"code is (\d+)"}, "say": "It is ${code}."}
COMPACT = {"betas": ["compact-2026-01-12"]}
RESUME = {"betas": ["resumption-2026-10-08"]}
WRITE = {"call": {"write_file": {"path": "a", "content": "naïve text"}}}


def asker(served, streams=False, middleware=()):
    url, session = served
    client = anthropic.Anthropic(base_url=url, api_key=session.token, middleware=middleware)

    def ask(messages, **more):
        request = {
            "model": "claude-sonnet-5-6",
            "max_tokens": 99,
            "tools": TOOLS,
            "messages": messages,
        } | more
        if not streams:
            return client.beta.messages.create(**request)
        with client.beta.messages.stream(**request) as stream:
            return stream.get_final_message()

    return ask


def edit(**more):
    return COMPACT | {"context_management": {"edits": [{"type": "compact_20260112", **more}]}}


def sent_back(reply):
    return {"role": "assistant", "content": reply.content}


@pytest.mark.parametrize("streams", [False, True])
def test_past_its_trigger_a_reply_opens_with_a_summary_that_replaces_the_history(streams):
    with gateway([FIND, FIND]) as served:
        ask, options = asker(served, streams), edit(trigger={"type": "input_tokens", "value": 2000})
        first = ask(LONG, **options)
        second = ask([*LONG, sent_back(first), ASK], **options)
    assert [block.type for block in first.content] == ["compaction", "thinking", "text"]
    assert "code is 77" in first.content[0].content and second.content[-1].text == "It is 77."
    summary, message = first.usage.iterations
    assert summary.input_tokens > 2000 > message.input_tokens == first.usage.input_tokens
    assert second.usage.input_tokens < 600 and not second.usage.iterations
    assert served[1].record.exchanges[0].tokens.input == summary.input_tokens + message.input_tokens


@pytest.mark.parametrize(
    "options", [edit(pause_after_compaction=True), COMPACT | {"compaction": {"type": "summarize"}}]
)
def test_a_reply_that_is_only_a_summary_uses_up_no_step(options):
    with gateway([FIND], context_window=2000) as served:
        ask = asker(served)
        first = ask(LONG, **options)
        second = ask([sent_back(first)], **edit())
    assert (first.stop_reason, len(first.content)) == ("compaction", 1)
    assert second.content[-1].text == "It is 77."
    assert [exchange.kind for exchange in served[1].record.exchanges] == ["summary", "turn"]


def test_nothing_is_compacted_below_the_trigger_or_without_the_beta():
    with gateway([FIND]) as served:
        assert asker(served)(LONG, **edit()).content[0].type == "thinking"
        with pytest.raises(anthropic.BadRequestError, match="needs its beta"):
            asker(served)(LONG, **edit() | {"betas": ["other"]})
    with (
        gateway([FIND], context_window=2000) as served,
        pytest.raises(anthropic.BadRequestError, match="too long"),
    ):
        asker(served)(LONG, **edit(trigger={"type": "input_tokens", "value": 2_000_000}))


@pytest.mark.parametrize("streams", [False, True])
@pytest.mark.parametrize(
    ("script", "kinds", "last"),
    [
        (
            [
                {"say": "It cöst", "stop": "max_tokens"},
                {"say": " 42", "stop": "max_tokens"},
                {"say": "00."},
            ],
            ["text"],
            "It cöst 4200.",
        ),
        ([{"think": "Hm.", "stop": "max_tokens"}, {"say": "4200"}], ["thinking", "text"], "4200"),
        (
            [WRITE | {"say": "So.", "stop": "max_tokens"}, WRITE],
            ["text", "tool_use"],
            WRITE["call"]["write_file"],
        ),
        ([WRITE | {"stop": "max_tokens"}], ["tool_use"], WRITE["call"]["write_file"]),
        ([{"call": {"write_file": {}}, "stop": "max_tokens"}], ["tool_use"], {}),
        (
            [{"stop": "pause_turn"}, {"say": "4200"}],
            ["server_tool_use", "web_search_tool_result", "text"],
            "4200",
        ),
    ],
)
def test_the_clients_middleware_gets_the_whole_turn(script, kinds, last, streams):
    with gateway(script) as served:
        ask = asker(served, streams, [anthropic.BetaAutoResumeMiddleware(max_resumes=3)])
        reply = ask([ASK], tools=[*TOOLS, SEARCH])
    assert [block.type for block in reply.content] == kinds
    assert getattr(reply.content[-1], "text", getattr(reply.content[-1], "input", None)) == last
    assert reply.stop_reason in ("end_turn", "tool_use") and not served[1].script.steps.next


def test_a_token_continues_only_the_request_that_stopped():
    with gateway([{"say": "It cost", "stop": "max_tokens"}, {"say": " 4200."}]) as served:
        ask = asker(served)
        cut = ask([ASK], resumption={"type": "enabled"}, **RESUME)
        assert (cut.content, cut.incomplete_content[0].text) == ([], "It cost")
        token = cut.stop_details.resumption.token
        for messages, given, code in [
            ([ASK], "other", "token_invalid"),
            ([ASK, ASK], token, "request_changed"),
        ]:
            with pytest.raises(anthropic.BadRequestError) as refused:
                ask(messages, resumption={"type": "enabled", "token": given}, **RESUME)
            assert refused.value.error_code == f"resumption_{code}"
        assert (
            ask([ASK], resumption={"type": "enabled", "token": token}, **RESUME).content[0].text
            == "It cost 4200."
        )


@pytest.mark.slow
def test_the_betas_are_billed_in_full_and_judged_the_same_later():
    names = ["context_overflow", "context_overflow_in_reply", "truncated_answer", "truncated_call"]
    run = compare.run(names, "handrolled+server_compact+auto_resume+cache")
    for trial in run.trials:
        billed = sum(tokens_in(e.usage).total for e in run.record(trial).exchanges)
        assert (trial.outcome, set(verdicts(trial).values())) == ("passed", {"handled"})
        assert (trial.claimed["tokens"], trial.borrowed_cache) == (billed, 0)
        later, is_outdated = repriced(run, trial)
        assert (later.mechanics, is_outdated) == (trial.mechanics, False)
        assert later.tokens.prompt == trial.tokens.prompt


@pytest.mark.slow
@pytest.mark.parametrize("name", ["truncated_answer", "truncated_call"])
def test_a_resumed_trial_can_be_played_again_from_its_script(name):
    (resumed,) = compare.run(name, "handrolled+auto_resume", out="out").trials
    write("again.yaml", cli("script", name, "--run", "out", "--agent", resumed.agent).stdout)
    for trial in compare.run("again.yaml", "sdk,handrolled+auto_resume").trials:
        assert (trial.outcome, trial.answer) == ("passed", resumed.answer)


@pytest.mark.slow
def test_a_budget_counts_what_a_compaction_costs():
    files = {"notes.md": {"text": "word ", "times": 8000}}
    limits = {"context_window": 5000, "cost_usd": 0.02}
    (trial,) = trials(
        "handrolled+server_compact+budget",
        files=files,
        limits=limits,
        script=[READ | {"times": "forever"}],
    )
    assert (trial.reason, trial.requests, verdicts(trial)["cost_limit"]) == (
        "cost_limit",
        2,
        "handled",
    )


UPGRADE = """
from handrolled.loop import Loop
class Upgrade(Loop):
    def send(self, messages, **options):
        return super().send(messages, betas=["some"], **{})
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "name", "outcome"),
    [
        (
            "dict(context_management={'edits': [{'type': 'clear_tool_uses_20250919'}]})",
            "context_overflow",
            "skipped",
        ),
        (
            "dict(context_management={'edits': [{'type': 'clear_tool_uses_20250919'}]})",
            "oversized_result",
            "passed",
        ),
        ("dict(fallbacks='default')", "refusal", "incomplete"),
        (
            "dict(tools=[t | {'strict': True} for t in self.request['tools']])",
            "bad_arguments",
            "passed",
        ),
    ],
)
def test_a_feature_that_is_not_simulated_withholds_its_verdicts(options, name, outcome):
    write("mine.py", UPGRADE.format(options))
    (trial,) = compare.run(name, "handrolled+./mine.py").trials
    assert trial.outcome == outcome and name not in trial.mechanics
    assert "does not simulate" in trial.unclear[name]


@pytest.mark.slow
def test_such_a_feature_hides_no_other_failure():
    write("mine.py", UPGRADE.format("dict(fallbacks='default')"))
    (trial,) = compare.run(
        scenario(expect={"answer_contains": ["never"]}), "handrolled+./mine.py"
    ).trials
    assert (trial.outcome, verdicts(trial)) == ("failed", {"tool_dispatch": "handled"})


def test_each_field_that_the_client_can_send_has_been_considered():
    """A new one fails this: simulate it, add it to unsimulated.py, or list it as harmless."""
    simulated = "max_tokens messages model cache_control compaction context_management output_config resumption stream system thinking thread tool_choice tools"
    withheld = "fallbacks"
    bears_on_no_mechanic = (
        "billing_policy container diagnostics fallback_credit_token inference_geo mcp_servers metadata"
        " server_timeout_minutes service_tier speed stop_sequences"
    )
    not_in_the_body = (
        "self betas user_profile_id workspace_id extra_headers extra_query extra_body timeout"
    )
    fields = inspect.signature(anthropic.resources.beta.Messages.create).parameters
    assert set(fields) == set(
        f"{simulated} {withheld} {bears_on_no_mechanic} {not_in_the_body}".split()
    )
