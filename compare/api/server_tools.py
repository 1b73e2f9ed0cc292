"""The tools that the API runs itself. Only a call to one of them can pause a turn."""

from compare.api.blocks import Other
from compare.api.messages import Message, Request
from compare.api.raw import Json

# By the start of a tool's type: a call's input. That start also names the block of its result.
INPUTS: dict[str, Json] = {
    "web_search": {"query": "A scripted search."},
    "web_fetch": {"url": "https://example.com/"},
    "code_execution": {"code": "pass"},
    "tool_search": {"query": "A scripted search."},
    "advisor": {},
}


def first_offered(request: Request) -> tuple[str, str] | None:
    """Its name, and its key in INPUTS."""
    for tool in request.tools:
        for kind in INPUTS:
            if tool.kind.startswith(kind):
                return tool.name, kind
    return None


def open_call(message: Message) -> Other | None:
    """The call on which a paused reply ends."""
    last = message.blocks[-1] if message.blocks else None
    return last if isinstance(last, Other) and last.kind.endswith("_tool_use") else None


def call(request: Request, id: str) -> Json | None:
    if not (offered := first_offered(request)):
        return None
    name, kind = offered
    return {"type": "server_tool_use", "id": id, "name": name, "input": INPUTS[kind]}


def result(call: Other) -> Json:
    """The scripted API runs no such tool, so the result says that it is unavailable."""
    name = str(call.fields.get("name"))
    kind = next((kind for kind in INPUTS if name.startswith(kind)), name)
    error = {"type": f"{kind}_tool_result_error", "error_code": "unavailable"}
    return {"type": f"{kind}_tool_result", "tool_use_id": call.fields.get("id"), "content": error}
