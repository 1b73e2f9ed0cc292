"""The tool runner in Anthropic's Python client."""

import anthropic
from toolbox import MAX_TURNS, MODEL, PROMPT, REQUEST_SECONDS, TOOLS

runner = anthropic.Anthropic(timeout=REQUEST_SECONDS).beta.messages.tool_runner(
    model=MODEL,
    max_tokens=8192,
    max_iterations=MAX_TURNS,
    tools=[anthropic.beta_tool(tool) for tool in TOOLS],
    messages=[{"role": "user", "content": PROMPT}],
)
print("".join(block.text for block in runner.until_done().content if block.type == "text"))
