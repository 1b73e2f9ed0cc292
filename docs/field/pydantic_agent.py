"""Pydantic AI."""

import os
from decimal import Decimal

from pydantic_ai import Agent, UsageLimits
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS

agent = Agent(f"anthropic:{MODEL}", tools=TOOLS, model_settings={"timeout": REQUEST_SECONDS})
limits = UsageLimits(request_limit=MAX_TURNS, cost_limit=Decimal(os.environ["COST_USD"]))
print(agent.run_sync(PROMPT, usage_limits=limits).output)
