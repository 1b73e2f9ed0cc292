"""A loop with all four tools, and no care for anything else. Make its mechanics green."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.request import Request, urlopen


def read_file(path):
    return Path(path).read_text()


def write_file(path, content):
    return f"Wrote {Path(path).write_text(content)} characters."


def list_files(path="."):
    return "\n".join(os.listdir(path))


def run_python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True)


FUNCTIONS = {f.__name__: f for f in (read_file, write_file, list_files, run_python)}
TOOLS = [{"name": name, "input_schema": {"type": "object"}} for name in FUNCTIONS]


def ask(messages):
    body = {"model": "claude-sonnet-5-6", "max_tokens": 8192, "tools": TOOLS, "messages": messages}
    url, key = os.environ["ANTHROPIC_BASE_URL"], os.environ["ANTHROPIC_API_KEY"]
    headers = {
        "x-api-key": key,
        "anthropic-version": "2023-06-01",
        "content-type": "application/json",
    }
    return json.load(urlopen(Request(f"{url}/v1/messages", json.dumps(body).encode(), headers)))


def answer(call):
    result = FUNCTIONS[call["name"]](**call["input"])
    return {"type": "tool_result", "tool_use_id": call["id"], "content": result}


messages = [{"role": "user", "content": sys.argv[1]}]
while (reply := ask(messages))["stop_reason"] == "tool_use":
    calls = [block for block in reply["content"] if block["type"] == "tool_use"]
    messages.append({"role": "assistant", "content": reply["content"]})
    messages.append({"role": "user", "content": [answer(call) for call in calls]})
print("".join(block.get("text", "") for block in reply["content"]))
