"""The model, its prompt and the limits, which both agents share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal
from uuid import UUID

from handrolled import prompts

Effort = Literal["low", "medium", "high"]

# These models answer a request that sets an effort with a 400.
WITHOUT_EFFORT = (
    "claude-3",
    "claude-haiku-4",
    "claude-opus-4-0",
    "claude-opus-4-1",
    "claude-opus-4-2025",
    "claude-sonnet-4-0",
    "claude-sonnet-4-2025",
    "claude-sonnet-4-5",
)
# These think only if they are asked to. Later ones decide for themselves.
THINK_IF_ASKED = (
    "claude-3",
    "claude-haiku-4",
    "claude-opus-4",
    "claude-sonnet-4",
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
            if self.cost_usd and not has_price(model):
                why = f"No price is known for {model}"
                raise ValueError(f"{why}, so no budget can be kept.")

    @property
    def effort(self) -> Effort | None:
        return None if self.model.startswith(WITHOUT_EFFORT) else "medium"

    @property
    def thinks_unasked(self) -> bool:
        return not self.model.startswith(THINK_IF_ASKED)


def has_price(model: str) -> bool:
    from genai_prices import Usage, calc_price  # Slow, so only with a budget.

    try:
        calc_price(Usage(), model, provider_id="anthropic")
    except LookupError:
        return False
    return True
