"""The model, its prompt and the limits, which both agents share."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import UUID

from handrolled import prompts

Effort = Literal["low", "medium", "high"]

# These models answer a request that sets an effort with a 400.
WITHOUT_EFFORT = (
    "claude-3",
    "claude-haiku-4-5",
    "claude-opus-4",
    "claude-opus-4-1",
    "claude-sonnet-4",
    "claude-sonnet-4-5",
)
# These think only if they are asked to. Later ones decide for themselves.
THINK_IF_ASKED = (
    *WITHOUT_EFFORT,
    "claude-opus-4-5",
    "claude-opus-4-6",
    "claude-opus-4-7",
    "claude-opus-4-8",
    "claude-sonnet-4-6",
)


@dataclass(frozen=True)
class Subagent:
    description: str  # Tells the model when to delegate to it.
    prompt: str


@dataclass(frozen=True)
class Settings:
    model: str = "claude-sonnet-5-6"
    max_turns: int = 20
    max_tokens: int = 8192
    request_seconds: float = 300
    tool_seconds: float = 30
    cost_usd: float | None = None
    system: str = prompts.SYSTEM
    # Each of these takes effect through the upgrade that is named beside it.
    fallback_model: str | None = None  # fallback
    allows: Callable[[str, dict[str, Any]], bool] | None = None  # permission
    output_schema: dict[str, Any] | None = None  # schema
    session: UUID | None = None  # resume
    subagents: dict[str, Subagent] = field(default_factory=dict)  # subagents

    def __post_init__(self) -> None:
        if self.max_turns < 1:  # To the SDK, 0 would mean no limit at all.
            raise ValueError("max_turns must be at least 1")
        if self.cost_usd is not None and not self.cost_usd > 0:
            raise ValueError("the budget must be above 0")
        for model in filter(None, (self.model, self.fallback_model)):
            if self.cost_usd and not price_of(model):
                why = f"No price is known for {model}"
                raise ValueError(f"{why}, so no budget can be kept.")

    @property
    def effort(self) -> Effort | None:
        return None if plain_name(self.model) in WITHOUT_EFFORT else "medium"

    @property
    def thinks_unasked(self) -> bool:
        return plain_name(self.model) not in THINK_IF_ASKED


def plain_name(model: str) -> str:
    """claude-haiku-4-5-20251001 -> claude-haiku-4-5. All of Claude 3 is one."""
    if model.startswith("claude-3"):
        return "claude-3"
    name = re.sub(r"(-latest|[-@]\d{8}|\[1m\])+$", "", model)
    return name.replace(".", "-").removesuffix("-0")


def price_of(model: str) -> Any:
    """The model's entry in genai-prices, or None."""
    from genai_prices import Usage, calc_price  # Slow, and seldom needed.

    try:
        entry = calc_price(Usage(), model, provider_id="anthropic").model
    except LookupError:
        return None
    # It would take claude-opus-4-10 for claude-opus-4-1.
    return None if re.match(rf"{re.escape(entry.id)}\d", model) else entry
