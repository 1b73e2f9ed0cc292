"""A team's agent, with only tools of its own. It takes its settings from the environment.

TRIMS=1 makes it drop old turns when the window is full, and cut large results.
"""

import json
import os
import sys
import urllib.error
import urllib.request

MODEL = os.environ["MODEL_ID"]
MAX_STEPS = int(os.getenv("MAX_STEPS", "12"))
BUDGET = float(os.getenv("BUDGET_USD", "5"))
TRIMS = os.getenv("TRIMS")
TOOLS = {
    "submit_ticket": ("text", lambda text: "Ticket 88 is open."),
    "lookup_order": ("order_id", lambda order_id: {"1001": "It was sent on Monday."}[order_id]),
    "dump_orders": ("month", lambda month: "Order 1001 was sent on Monday.\n" * 9000),
}
messages = [{"role": "user", "content": sys.argv[1]}]


def stop(why):
    print(said)
    print(why, file=sys.stderr)
    sys.exit(4)


def ask():
    tools = [
        {
            "name": name,
            "input_schema": {
                "type": "object",
                "properties": {key: {"type": "string"}},
                "required": [key],
            },
        }
        for name, (key, _) in TOOLS.items()
    ]
    body = json.dumps({"model": MODEL, "max_tokens": 999, "tools": tools, "messages": messages})
    url, key = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", os.environ["ANTHROPIC_API_KEY"]
    try:
        return json.load(
            urllib.request.urlopen(urllib.request.Request(url, body.encode(), {"x-api-key": key}))
        )
    except urllib.error.HTTPError as error:
        if TRIMS and error.code == 400 and len(messages) > 3:
            del messages[1:3]
            return ask()
        stop(error)


def result_of(call):
    result = {"type": "tool_result", "tool_use_id": call["id"]}
    try:
        text = TOOLS[call["name"]][1](**call["input"])
    except (KeyError, TypeError) as error:
        return result | {"content": f"Not known: {error}", "is_error": True}
    return result | {"content": text[:9000] if TRIMS else text}


said, spent = "", 0
for _ in range(MAX_STEPS):
    reply = ask()
    spent += reply["usage"]["input_tokens"] * 2e-6
    said = "".join(block.get("text", "") for block in reply["content"]) or said
    calls = [block for block in reply["content"] if block["type"] == "tool_use"]
    if not calls:
        sys.exit(print(said))
    if spent > BUDGET:
        stop("The budget is spent.")
    messages.append({"role": "assistant", "content": reply["content"]})
    messages.append({"role": "user", "content": [result_of(call) for call in calls]})
stop("That took too many steps.")
