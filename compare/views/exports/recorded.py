"""An agent's own system prompt, tools and results, as a scenario's `system` and `tools`."""

from collections import Counter

from compare.api.blocks import Text
from compare.api.decode import BILLING_HEADER
from compare.api.messages import Tool
from compare.api.raw import Json, map_text
from compare.errors import InputError
from compare.scenario import files
from compare.scenario.tools import STANDARD
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


def prompt_and_tools(transcript: Transcript) -> Json:
    record = transcript.record
    requests = [turn.request for turn in transcript.attempts if turn.request.holds_history]
    if not requests:
        raise InputError("That trial made no request, so there is nothing to write.")
    texts = [block.text for block in requests[0].system.blocks if isinstance(block, Text)]
    system = "\n\n".join(text for text in texts if not text.startswith(BILLING_HEADER))
    names, finish = tool_names(transcript), (record.finish or {}).get("name")
    offered = {names[tool.name]: tool for request in requests for tool in request.tools}
    offered.pop(finish or "", None)  # The bundled agents end by answering.
    tools = {name: declaration(tool, names, transcript) for name, tool in offered.items()}
    workspace = f"{record.folder}/{files.WORKSPACE}"
    found: Json = map_text({"system": system, "tools": tools}, lambda t: t.replace(workspace, "."))
    return found


def tool_names(transcript: Transcript) -> dict[str, str]:
    """What the scenario will call each tool that was offered. No two share a name."""
    offered = {name for turn in transcript.attempts for name in turn.request.tool_names}
    names = {tool: transcript.record.tool_name(tool, offered) for tool in offered}
    uses = Counter(names.values())
    return {tool: name if uses[name] == 1 else tool for tool, name in names.items()}


def declaration(tool: Tool, names: dict[str, str], transcript: Transcript) -> Json:
    if names[tool.name] in STANDARD:
        return {}
    calls = [call for call in transcript.calls if call.block.name == tool.name]
    return {
        "description": tool.description,
        "input_schema": tool.schema,
        "results": [result_of(call, names, transcript) for call in calls if call.result],
    }


def result_of(call: ToolCall, names: dict[str, str], transcript: Transcript) -> Json:
    assert call.result
    result = {"input": call.block.arguments, "returns": call.result.full_text}
    more = {"error": call.is_error, "files": files_written(call, names, transcript)}
    return result | {key: value for key, value in more.items() if value}


def files_written(
    call: ToolCall, names: dict[str, str], transcript: Transcript
) -> dict[str, str | None]:
    """What one reply's calls changed is put down to the last of them that can replay it."""
    calls = transcript.calls_of(call.turn)
    own = [other for other in calls if names.get(other.block.name) not in STANDARD]
    changed = transcript.workspace.changed_after(call.turn) or {}
    if call is not own[-1]:
        return {}
    return {
        path: files.text(entry) for path, entry in changed.items() if not entry or "text" in entry
    }
