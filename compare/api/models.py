"""What differs from model to model. docs/stand-in.md shows this table."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from handrolled.settings import plain_name

Refusal = Literal[
    "prefill",
    "sampling",  # A temperature, top_p or top_k of your own.
    "forced tool",
    "thinking enabled",
    "thinking disabled",
    "thinking adaptive",
    "effort",
    "effort xhigh",
    "edits before thinking",
    "system messages",  # Among the messages. No model takes one as the first.
]


@dataclass(frozen=True)
class Model:
    names: tuple[str, ...]  # Without a date, as `plain_name` gives them.
    window: int
    output_limit: int
    cache_minimum: int
    tool_prompt: int  # Tokens that the API adds to any request with tools,
    forced_tool_prompt: int  # and that it adds if a call is forced.
    tokenizer: Literal["older", "newer"]
    refuses: tuple[Refusal, ...]
    source: str
    assumed: str = ""  # What no source confirms.
    thinks_unasked: bool = False
    hides_long_notes: bool = False  # What it writes between calls comes as thinking, if it is long.


DOCS = "Anthropic's docs"
RECORDED = "Anthropic's docs, recordings"
SINCE_4_7: tuple[Refusal, ...] = ("prefill", "sampling", "thinking enabled")
SINCE_5_5: tuple[Refusal, ...] = (
    *SINCE_4_7,
    "thinking disabled",
    "forced tool",
    "edits before thinking",
)

SONNET_4_5 = Model(
    names=("claude-sonnet-4-5",),
    window=200_000,
    output_limit=64_000,
    cache_minimum=1024,
    tool_prompt=496,
    forced_tool_prompt=588,
    tokenizer="older",
    refuses=("effort", "thinking adaptive"),
    source=RECORDED,
)
SONNET_4_6 = replace(
    SONNET_4_5,
    names=("claude-sonnet-4-6",),
    window=1_000_000,
    output_limit=128_000,
    refuses=("prefill", "effort xhigh"),
    assumed="output limit, refusals",
)
OPUS_5 = Model(
    names=("claude-opus-5",),
    window=1_000_000,
    output_limit=128_000,
    cache_minimum=512,
    tool_prompt=286,
    forced_tool_prompt=406,
    tokenizer="newer",
    refuses=SINCE_4_7,
    source=RECORDED,
    assumed="refusals",
    thinks_unasked=True,
)
OPUS_4_8 = replace(
    OPUS_5,
    names=("claude-opus-4-8",),
    cache_minimum=1024,
    tool_prompt=290,
    forced_tool_prompt=410,
    assumed="output limit, refusals",
    thinks_unasked=False,
)
FABLE_5 = replace(
    OPUS_5,
    names=("claude-fable-5",),
    refuses=(*SINCE_4_7, "thinking disabled"),
    source=DOCS,
    assumed="tool-use prompt (as Opus 5), some refusals",
)
OLDEST = replace(
    SONNET_4_5,
    names=("claude-sonnet-4", "claude-opus-4", "claude-opus-4-1", "claude-3"),
    tool_prompt=313,
    forced_tool_prompt=313,
    source="recordings of Sonnet 4",
    assumed="all but Sonnet 4's tool-use prompt",
)

MODELS = (
    replace(
        OPUS_5,
        names=("claude-sonnet-5-6", "claude-sonnet-5-5", "claude-opus-5-6", "claude-opus-5-5"),
        refuses=SINCE_5_5,
        source=DOCS,
        assumed="tool-use prompt (as Opus 5)",
        hides_long_notes=True,
    ),
    replace(
        FABLE_5,
        names=("claude-fable-5-2", "claude-fable-5-1"),
        refuses=(*FABLE_5.refuses, "forced tool"),
    ),
    FABLE_5,
    replace(
        FABLE_5,
        names=("claude-haiku-5-5", "claude-mythos-5-2", "claude-mythos-5-1", "claude-mythos-5"),
        refuses=SINCE_4_7,
    ),
    OPUS_5,
    replace(
        OPUS_5,
        names=("claude-sonnet-5",),
        cache_minimum=1024,
        tool_prompt=354,
        forced_tool_prompt=474,
    ),
    OPUS_4_8,
    replace(
        OPUS_4_8,
        names=("claude-opus-4-7",),
        cache_minimum=2048,
        tool_prompt=675,
        forced_tool_prompt=804,
    ),
    replace(SONNET_4_6, names=("claude-opus-4-6",), cache_minimum=4096),
    replace(SONNET_4_6, refuses=(*SONNET_4_6.refuses, "system messages")),
    replace(
        SONNET_4_5,
        names=("claude-opus-4-5",),
        cache_minimum=4096,
        refuses=("effort xhigh", "thinking adaptive"),
        source=DOCS,
        assumed="output limit, refusals",
    ),
    SONNET_4_5,
    replace(SONNET_4_5, names=("claude-haiku-4-5",), cache_minimum=4096),
    OLDEST,
)
# It refuses as little as it can, so that no agent is blamed for a guess.
UNKNOWN = replace(
    SONNET_4_5,
    names=(),
    output_limit=128_000,
    refuses=(),
    source="none",
    assumed="everything",
    thinks_unasked=True,
)


@cache
def lookup(model_id: str | None) -> Model:
    """By the whole name: claude-opus-4-9 is no kind of claude-opus-4."""
    name = plain_name(model_id or "")
    return next((row for row in MODELS if name in row.names), UNKNOWN)
