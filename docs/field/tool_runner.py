"""The tool runner in Anthropic's Python client."""

from json import JSONDecodeError

import anthropic
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS, finish, stop

client = anthropic.Anthropic(timeout=REQUEST_SECONDS)
runner = client.beta.messages.tool_runner(
    model=MODEL,
    max_tokens=8192,
    max_iterations=MAX_TURNS,
    tools=[anthropic.beta_tool(tool) for tool in TOOLS],
    messages=[{"role": "user", "content": PROMPT}],
)

text = ""
try:
    for reply in runner:
        text = "".join(block.text for block in reply.content if block.type == "text")
except (anthropic.APIError, JSONDecodeError) as error:  # A cut body raises the second.
    stop(error, text)

if reply.stop_reason != "end_turn":  # At max_iterations, it is still tool_use.
    stop(reply.stop_reason, text)
if any(block.type == "tool_use" for block in reply.content):
    stop("a call was not run", text)
finish(text)
