"""LangChain."""

from json import JSONDecodeError

from anthropic import APIError
from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain.agents.middleware.model_call_limit import ModelCallLimitExceededError
from langchain.chat_models import init_chat_model
from langchain_core.exceptions import ModelError
from langchain_core.tools import StructuredTool, ToolException
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS, finish, raising, stop

agent = create_agent(
    init_chat_model(f"anthropic:{MODEL}", timeout=REQUEST_SECONDS),
    tools=[
        StructuredTool.from_function(raising(ToolException, tool), handle_tool_error=True)
        for tool in TOOLS
    ],
    middleware=[ModelCallLimitMiddleware(run_limit=MAX_TURNS, exit_behavior="error")],
)

text = ""
try:
    for state in agent.stream({"messages": [("user", PROMPT)]}, stream_mode="values"):
        if state["messages"][-1].type == "ai":
            reply = state["messages"][-1]
            text = reply.text
except (ModelCallLimitExceededError, ModelError, APIError, JSONDecodeError) as error:
    stop(error, text)

if reply.response_metadata["stop_reason"] != "end_turn":
    stop(reply.response_metadata["stop_reason"], text)
finish(text)
