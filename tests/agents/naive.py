"""A tutorial's loop on raw HTTP: `naive.py TOOLS INPUT [PROMPT]`.

TOOLS says which tools it has, and INPUT how it takes a prompt.
"""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

KIND, INPUT = sys.argv[1:3]
TOOLS = {
    "shell": {"bash": lambda command: subprocess.getoutput(command)},
    "files": {
        "view_file": lambda file_path: Path(file_path).read_text(),
        "final_answer": lambda answer: answer,
    },
    "domain": {
        "issue_refund": lambda order_id: "Refunded.",
        "lookup_order": lambda order_id: "It was sent on Monday. " * 9,
    },
}[KIND]
messages = []


def described(name):
    arguments = TOOLS[name].__code__.co_varnames
    properties = {argument: {"type": "string"} for argument in arguments}
    schema = {"type": "object", "properties": properties, "required": arguments}
    return {"name": name, "input_schema": schema}


def ask():
    body = {"model": "claude-sonnet-4-6", "max_tokens": 999, "messages": messages}
    body["tools"] = [described(name) for name in TOOLS]
    if "final_answer" in TOOLS:
        body["tool_choice"] = {"type": "any"}
    url, key = os.environ["ANTHROPIC_BASE_URL"] + "/messages", os.environ["ANTHROPIC_API_KEY"]
    request = urllib.request.Request(url, json.dumps(body).encode(), {"x-api-key": key})
    return json.load(urllib.request.urlopen(request))["content"]


def answer(prompt):
    messages.append({"role": "user", "content": prompt})
    while True:
        content = ask()
        messages.append({"role": "assistant", "content": content})
        calls = [block for block in content if block["type"] == "tool_use"]
        if not calls:
            return "".join(block.get("text", "") for block in content)
        results = [
            {
                "type": "tool_result",
                "tool_use_id": c["id"],
                "content": TOOLS[c["name"]](**c["input"]),
            }
            for c in calls
        ]
        messages.append({"role": "user", "content": results})
        if calls[0]["name"] == "final_answer":
            return results[0]["content"]


if INPUT == "argument":
    print(answer(sys.argv[3]))
elif INPUT == "stdin":
    print(answer(sys.stdin.read()))
else:
    while True:
        print("Agent:", answer(input("You: ")))
        if INPUT == "forgetful":
            messages.clear()
