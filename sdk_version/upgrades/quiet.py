"""No call to make up a title for the session, and no telemetry."""

from claude_agent_sdk import ClaudeAgentOptions

from sdk_version.bare import Bare


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
