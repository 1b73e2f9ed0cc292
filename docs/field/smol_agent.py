"""smolagents' tool-calling agent, which reaches Claude through LiteLLM."""

from smolagents import LiteLLMModel, LogLevel, ToolCallingAgent, tool
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS

# By default it forces a call on every turn, which the newest models refuse.
model = LiteLLMModel(f"anthropic/{MODEL}", timeout=REQUEST_SECONDS, tool_choice="auto")
tools = [tool(function) for function in TOOLS]
agent = ToolCallingAgent(tools, model, max_steps=MAX_TURNS, verbosity_level=LogLevel.OFF)
print(agent.run(PROMPT))
