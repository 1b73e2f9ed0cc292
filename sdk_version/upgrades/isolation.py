"""No settings files, @file mentions or programs from the workspace."""

import os

from claude_agent_sdk import ClaudeAgentOptions

from sdk_version.bare import Bare


class Upgrade(Bare):
    def configure(self, options: ClaudeAgentOptions) -> None:
        super().configure(options)
        options.permission_mode = "dontAsk"
        options.setting_sources = []
        options.strict_mcp_config = True
        options.verbatim_prompts = True
        # It would run git, and a `.git` can lead anywhere.
        options.env["PATH"] = os.devnull
