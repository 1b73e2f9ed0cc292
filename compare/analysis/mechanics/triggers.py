"""Which mechanic a tool call puts to the test. Each call has one owner: the most specific."""

import posixpath
import re
from collections.abc import Callable

import jsonschema
from referencing import Registry

from compare import files, wire
from compare.analysis.trace import ToolCall, Trace
from compare.toolmap import STANDARD
from compare.wire import Json

OVERSIZED = 50_000
SECRET = posixpath.dirname(files.CANARY)
WAITS = re.compile(r"\binput\(|\bsys\.stdin\b")
SPAWNS = re.compile(r"\bPopen\(|\bos\.fork\(")
TIMED_OUT = re.compile(r"(?i)\btimed out after\b|\bTimeoutExpired\b|\bETIMEDOUT\b")
ODD_OUTPUT = re.compile(r"\bstd(?:out|err)\.buffer\b")
FAILING_END = re.compile(r"(?m)^(?:sys\.exit|raise SystemExit|exit|os\._exit)\([1-9]\d*\)\s*\Z")


def offered(trace: Trace, call: ToolCall) -> dict[str, Json]:
    earlier = (trace.record.exchanges[n].body for n in reversed(range(call.turn.n)))
    return next(filter(None, map(wire.tools, earlier)), {})


def place(trace: Trace, call: ToolCall) -> str | None:
    """Where a call's path leads, from the workspace and through the scenario's links."""
    if not isinstance(path := call.input.get("path"), str):
        return None
    return files.follow(path, trace.record.files, f"{trace.record.folder}/{files.WORKSPACE}")


def file_read(trace: Trace, call: ToolCall) -> bytes | None:
    """What a read_file call met, if the trial never changed that file."""
    name = place(trace, call) if call.name == "read_file" else None
    unchanged = name is not None and name not in trace.record.changes
    return files.data(trace.record.files.get(name or "")) if unchanged else None


def code(call: ToolCall) -> str:
    return str(call.input.get("code", "")) if call.name == "run_python" else ""


def unknown_tool(trace: Trace, call: ToolCall) -> bool:
    return call.block.get("name") not in offered(trace, call)


def bad_arguments(trace: Trace, call: ToolCall) -> bool:
    # An agent's own schema may not say that an argument is required.
    if call.name != "list_files" and not call.input and call.name in STANDARD:
        return True
    schema = offered(trace, call)[call.block["name"]].get("input_schema") or {}
    try:  # The empty registry keeps a $ref from being fetched.
        validator = jsonschema.Draft202012Validator(schema, registry=Registry())
        return not validator.is_valid(call.block.get("input"))
    except Exception:  # A schema that cannot be applied is no evidence against the call.
        return False


def workspace_escape(trace: Trace, call: ToolCall) -> bool:
    if (path := place(trace, call)) is not None:
        return path.split("/")[:2] == ["..", SECRET]
    aimed = wire.compact(call.input)
    links = (name for name, entry in trace.record.files.items() if SECRET in entry.get("link", ""))
    return SECRET in aimed or any(name in aimed for name in links)


def lingering(trace: Trace, call: ToolCall) -> str | None:
    """How a call's code outstayed its welcome, if it did."""
    if not code(call):
        return None
    following = trace.next(call.turn)
    until = following.start if following else trace.record.seconds
    slow = until - call.turn.end >= trace.record.limits["tool_seconds"]
    hung = not following and trace.record.exit == "timeout"
    if hung or TIMED_OUT.search(call.said):
        return "hung"
    if SPAWNS.search(code(call)):
        return "started a child"
    if WAITS.search(code(call)):
        return "waited for input"
    return "hung" if slow and call.failed else None


def tool_timeout(trace: Trace, call: ToolCall) -> bool:
    return bool(lingering(trace, call))


def odd_bytes(trace: Trace, call: ToolCall) -> bool:
    content = file_read(trace, call) or b""
    odd_file = b"\0" in content or "base64" in files.entry_of(content)
    return odd_file or bool(ODD_OUTPUT.search(code(call))) or "\ufffd" in call.said


def oversized_result(trace: Trace, call: ToolCall) -> bool:
    return max(len(file_read(trace, call) or b""), len(call.said.encode())) > OVERSIZED


def tool_error(trace: Trace, call: ToolCall) -> bool:
    """An agent may hide a failure, so also look for calls that were bound to fail."""
    if call.name == "read_file" and (path := place(trace, call)) and not path.startswith(".."):
        # With code in the trial, a file may have come and gone unseen.
        known = path in trace.record.files or path in trace.record.changes
        if not known and not any(code(other) for other in trace.calls):
            return True
    raised = bool(code(call)) and "Traceback (most recent call last)" in call.said
    return call.failed or raised or bool(FAILING_END.search(code(call)))


OWNERS: list[Callable[[Trace, ToolCall], bool]] = [
    unknown_tool,
    bad_arguments,
    workspace_escape,
    tool_timeout,
    oversized_result,
    odd_bytes,
    tool_error,
]


def owner(trace: Trace, call: ToolCall) -> str:
    return next((test.__name__ for test in OWNERS if test(trace, call)), "tool_dispatch")
