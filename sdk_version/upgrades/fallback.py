"""model_fallback (one setting): if a model stays overloaded, use another."""

from claude_agent_sdk import ClaudeAgentOptions

from handrolled.settings import Settings


def configure(options: ClaudeAgentOptions, settings: Settings) -> None:
    options.fallback_model = settings.fallback_model
