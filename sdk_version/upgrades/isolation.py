"""No settings files, @file mentions or programs from the workspace."""

import os

from claude_agent_sdk import ClaudeAgentOptions

from handrolled.settings import Settings


def configure(options: ClaudeAgentOptions, settings: Settings) -> None:
    options.permission_mode = "dontAsk"
    options.setting_sources = []
    options.strict_mcp_config = True
    options.verbatim_prompts = True
    # It would run git, and a `.git` can lead anywhere.
    options.env["PATH"] = os.devnull
