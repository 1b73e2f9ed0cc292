"""Pydantic AI."""

import os
from decimal import Decimal

from pydantic_ai import Agent, AgentRunError, ToolFailed, UsageLimits, capture_run_messages
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS, finish, raising, stop

agent = Agent(
    f"anthropic:{MODEL}",
    tools=[raising(ToolFailed, tool) for tool in TOOLS],
    model_settings={"timeout": REQUEST_SECONDS},
)
limits = UsageLimits(request_limit=MAX_TURNS, cost_limit=Decimal(os.environ["COST_USD"]))

with capture_run_messages() as messages:
    try:
        result = agent.run_sync(PROMPT, usage_limits=limits)
    except AgentRunError as error:
        replies = [message for message in messages if message.kind == "response"]
        stop(error, "\n".join(reply.text for reply in replies if reply.text))

if result.response.finish_reason != "stop":
    stop(f"the finish reason is {result.response.finish_reason}", result.output)
finish(result.output)
