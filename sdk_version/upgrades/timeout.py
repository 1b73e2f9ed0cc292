"""stalled_request: say how long to wait for a reply."""

from claude_agent_sdk import ClaudeAgentOptions

from sdk_version.bare import Bare


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.env["API_TIMEOUT_MS"] = (
            f"{self.settings.request_seconds * 1000:.0f}"
        )
