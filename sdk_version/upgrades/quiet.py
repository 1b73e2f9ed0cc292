"""No call to make up a title for the session, and no telemetry."""

from claude_agent_sdk import ClaudeAgentOptions

from handrolled.settings import Settings


def configure(options: ClaudeAgentOptions, settings: Settings) -> None:
    options.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
