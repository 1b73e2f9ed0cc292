"""An agent on Pydantic AI: pip install "pydantic-ai-slim[anthropic]"."""

import functools
import sys

from pydantic_ai import Agent, AgentRunError, ModelRetry, UsageLimits
from toolbox import TOOLS


def reporting(tool):
    """Pydantic AI tells the model of a failure only when it is raised as ModelRetry."""

    @functools.wraps(tool)
    def wrapped(**arguments):
        try:
            return tool(**arguments)
        except Exception as error:
            raise ModelRetry(str(error)) from error

    return wrapped


prompt, model, max_turns, seconds = sys.argv[1:]
agent = Agent(
    f"anthropic:{model}",
    tools=[reporting(tool) for tool in TOOLS],
    retries=5,
    model_settings={"max_tokens": 8192, "timeout": float(seconds)},
)
try:
    print(agent.run_sync(prompt, usage_limits=UsageLimits(request_limit=int(max_turns))).output)
except AgentRunError as error:
    print(error, file=sys.stderr)
    sys.exit(3)
