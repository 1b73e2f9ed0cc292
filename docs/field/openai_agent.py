"""The OpenAI Agents SDK, which reaches Claude through LiteLLM."""

from agents import (
    Agent,
    AgentsException,
    ItemHelpers,
    ModelSettings,
    Runner,
    function_tool,
    set_tracing_disabled,
)
from agents.extensions.models.litellm_model import LitellmModel
from openai import APIError
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS, finish, stop


def tell_model(context, error):
    """By default, the model hears only that something failed."""
    return f"The tool failed: {error}"


set_tracing_disabled(True)  # Traces would go to OpenAI.
agent = Agent(
    name="Assistant",
    model=LitellmModel(f"anthropic/{MODEL}"),
    model_settings=ModelSettings(extra_args={"timeout": REQUEST_SECONDS}),
    tools=[function_tool(tool, failure_error_function=tell_model) for tool in TOOLS],
)

try:
    result = Runner.run_sync(agent, PROMPT, max_turns=MAX_TURNS)
except AgentsException as error:
    items = error.run_data.new_items if error.run_data else []
    stop(error, ItemHelpers.text_message_outputs(items))
except APIError as error:  # LiteLLM's errors extend OpenAI's.
    stop(error, "")

finish(result.final_output)  # LitellmModel passes on no stop reason.
