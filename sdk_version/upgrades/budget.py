"""cost_limit: make no further call once the money is spent."""

from claude_agent_sdk import ClaudeAgentOptions

from sdk_version.upgrades import partial


class Upgrade(partial.Upgrade):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.max_budget_usd = self.settings.cost_usd
