"""LangChain."""

from langchain.agents import create_agent
from langchain.chat_models import init_chat_model
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS

agent = create_agent(init_chat_model(f"anthropic:{MODEL}", timeout=REQUEST_SECONDS), tools=TOOLS)
# Each turn is two steps of its graph: the model, then the tools.
limit = {"recursion_limit": 2 * MAX_TURNS}
print(agent.invoke({"messages": [{"role": "user", "content": PROMPT}]}, limit)["messages"][-1].text)
