"""The OpenAI Agents SDK, which reaches Claude through LiteLLM."""

from agents import Agent, ModelSettings, Runner, function_tool, set_tracing_disabled
from agents.extensions.models.litellm_model import LitellmModel
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS

set_tracing_disabled(True)  # Traces would go to OpenAI.
agent = Agent(
    name="Assistant",
    model=LitellmModel(f"anthropic/{MODEL}"),
    model_settings=ModelSettings(extra_args={"timeout": REQUEST_SECONDS}),
    tools=[function_tool(tool, strict_mode=False) for tool in TOOLS],
)
print(Runner.run_sync(agent, PROMPT, max_turns=MAX_TURNS).final_output)
