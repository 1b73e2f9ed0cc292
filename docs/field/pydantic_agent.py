"""Pydantic AI."""

from pydantic_ai import Agent, UsageLimits
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS

agent = Agent(f"anthropic:{MODEL}", tools=TOOLS, model_settings={"timeout": REQUEST_SECONDS})
print(agent.run_sync(PROMPT, usage_limits=UsageLimits(request_limit=MAX_TURNS)).output)
