"""The same effort, thinking and output limit as the loop."""

from claude_agent_sdk import ClaudeAgentOptions

from sdk_version.bare import Bare


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.effort = self.settings.effort
        # Left alone, the SDK asks for thinking where the loop would get none.
        if not self.settings.thinks_unasked:
            options.thinking = {"type": "disabled"}
        limit = str(self.settings.max_tokens)
        options.env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = limit
