"""The loop that most tutorials end with. It knows nothing of agent-compare."""

import sys
from pathlib import Path

import anthropic

VIEW = {
    "name": "view",
    "description": "Show a file.",
    "input_schema": {"type": "object", "properties": {"file": {"type": "string"}}},
}

client = anthropic.Anthropic()
messages = [{"role": "user", "content": sys.argv[1]}]
while True:
    reply = client.messages.create(
        model="claude-sonnet-5-6", max_tokens=4096, tools=[VIEW], messages=messages
    )
    if reply.stop_reason != "tool_use":
        break
    results = [
        {"type": "tool_result", "tool_use_id": b.id, "content": Path(b.input["file"]).read_text()}
        for b in reply.content
        if b.type == "tool_use"
    ]
    messages.append({"role": "assistant", "content": reply.content})
    messages.append({"role": "user", "content": results})

print("".join(block.text for block in reply.content if block.type == "text"))
