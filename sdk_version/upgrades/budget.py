"""cost_limit: make no further call once the money is spent."""

from claude_agent_sdk import ClaudeAgentOptions

from sdk_version.bare import Bare


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.max_budget_usd = self.settings.cost_usd
