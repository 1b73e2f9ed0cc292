"""cost_limit (one setting): make no further call once the money is spent."""

from claude_agent_sdk import ClaudeAgentOptions

from handrolled.settings import Settings


def configure(options: ClaudeAgentOptions, settings: Settings) -> None:
    options.max_budget_usd = settings.cost_usd
