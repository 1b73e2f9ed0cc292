"""stalled_request (one setting): say how long to wait for a reply."""

from claude_agent_sdk import ClaudeAgentOptions

from handrolled.settings import Settings


def configure(options: ClaudeAgentOptions, settings: Settings) -> None:
    options.env["API_TIMEOUT_MS"] = f"{settings.request_seconds * 1000:.0f}"
