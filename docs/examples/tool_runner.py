"""The tool runner that ships in the `anthropic` package."""

import sys

import anthropic
from toolbox import TOOLS

prompt, model, max_turns, seconds = sys.argv[1:]
runner = anthropic.Anthropic(timeout=float(seconds)).beta.messages.tool_runner(
    model=model,
    max_tokens=8192,
    max_iterations=int(max_turns),
    tools=[anthropic.beta_tool(tool) for tool in TOOLS],
    messages=[{"role": "user", "content": prompt}],
)
try:
    reply = runner.until_done()
except anthropic.APIError as error:
    print(error, file=sys.stderr)
    sys.exit(3)
print("".join(block.text for block in reply.content if block.type == "text"))
sys.exit(0 if reply.stop_reason == "end_turn" else 3)
