"""subagent: describe the helpers, and offer the SDK's tool for them."""

from claude_agent_sdk import AgentDefinition, ClaudeAgentOptions

from sdk_version.bare import Bare


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        if helpers := self.settings.subagents.items():
            options.tools = ["Agent"]
            options.agents = {
                name: AgentDefinition(helper.description, helper.prompt)
                for name, helper in helpers
            }
