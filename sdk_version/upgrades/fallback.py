"""model_fallback: when one model stays overloaded, go on with another."""

from claude_agent_sdk import ClaudeAgentOptions

from sdk_version.bare import Bare


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.fallback_model = self.settings.fallback_model
