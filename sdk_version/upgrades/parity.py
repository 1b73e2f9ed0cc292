"""The same effort, thinking and output limit as the loop."""

from claude_agent_sdk import ClaudeAgentOptions

from handrolled.settings import Settings


def configure(options: ClaudeAgentOptions, settings: Settings) -> None:
    options.effort = settings.effort
    # Left alone, the SDK asks for thinking where the loop would get none.
    if not settings.thinks_unasked:
        options.thinking = {"type": "disabled"}
    options.env["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(settings.max_tokens)
