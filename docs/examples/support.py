"""A shop's support agent: a plain loop, with a prompt and two tools of its own."""

import sys

import anthropic

SYSTEM = "You answer for a shop's support desk. Look an order up before you refund it."
ORDERS = {"1001": "One kettle, paid 42.50 euros, delivered 6 days ago."}


def lookup_order(order_id):
    """Find an order by its number."""
    return ORDERS.get(order_id, "There is no such order.")


def issue_refund(order_id):
    """Refund an order in full."""
    with open("refunds.log", "a") as log:
        print(order_id, file=log)
    return "Refunded. The reference is R-7731."


FUNCTIONS = {function.__name__: function for function in (lookup_order, issue_refund)}
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}}
TOOLS = [
    {"name": name, "description": function.__doc__, "input_schema": SCHEMA}
    for name, function in FUNCTIONS.items()
]

client = anthropic.Anthropic()
messages = [{"role": "user", "content": sys.argv[1]}]
while True:
    reply = client.messages.create(
        model="claude-sonnet-5-6", max_tokens=1024, system=SYSTEM, tools=TOOLS, messages=messages
    )
    calls = [block for block in reply.content if block.type == "tool_use"]
    if not calls:
        break
    results = [
        {"type": "tool_result", "tool_use_id": c.id, "content": FUNCTIONS[c.name](**c.input)}
        for c in calls
    ]
    messages += [
        {"role": "assistant", "content": reply.content},
        {"role": "user", "content": results},
    ]
print("".join(block.text for block in reply.content if block.type == "text"))
