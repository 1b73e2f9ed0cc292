"""smolagents' tool-calling agent, which reaches Claude through LiteLLM."""

from smolagents import AgentError, LiteLLMModel, LogLevel, ToolCallingAgent, tool
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS, finish, stop

# By default it forces a call on every turn, which the newest models refuse.
model = LiteLLMModel(f"anthropic/{MODEL}", timeout=REQUEST_SECONDS, tool_choice="auto")
tools = [tool(function) for function in TOOLS]
agent = ToolCallingAgent(tools, model, max_steps=MAX_TURNS, verbosity_level=LogLevel.OFF)

try:
    result = agent.run(PROMPT, return_full_result=True)
except AgentError as error:
    steps = agent.memory.steps[1:]  # The first is the task.
    stop(error, "\n".join(step.model_output for step in steps if step.model_output))

if result.state != "success":
    stop(result.state, result.output)
reply = agent.memory.steps[-1].model_output_message.raw.choices[0]
if reply.finish_reason not in ("tool_calls", "stop"):
    stop(reply.finish_reason, result.output)
finish(result.output)
