"""subagent: describe the helpers, and offer the SDK's tool for them."""

from claude_agent_sdk import AgentDefinition, ClaudeAgentOptions

from handrolled.settings import Settings


def configure(options: ClaudeAgentOptions, settings: Settings) -> None:
    if settings.subagents:
        options.tools = ["Agent"]
        options.agents = {
            name: AgentDefinition(helper.description, helper.prompt)
            for name, helper in settings.subagents.items()
        }
        # Left alone, the SDK would return before its helper has answered.
        options.env["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1"
