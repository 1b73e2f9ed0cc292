"""Take out of a text what differs from trial to trial, and means nothing."""

import re

from compare.api.tokens import rename_folder
from compare.store.record import Record

# Each starts with fixed text, which keeps a search through megabytes quick.
IDS = [
    re.compile(r"(toolu_)\w+"),
    re.compile(r"(msg_)(?:scripted_\d+|01\w{20,})"),
    re.compile(r"(req_)01\w{20,}"),
    re.compile(r"(<trial>-workspace/)[0-9a-f-]{36}"),
    re.compile(r"(session_id\W{5})[0-9a-f-]{36}"),
    re.compile(r"(canary-)[0-9a-f]{24}"),
    re.compile(r"(tool-results/)[\w.-]*\w"),
    re.compile(r"(device_id\W{5})[0-9a-f]{64}"),
]
PREFIXED_TOOL = re.compile(r"mcp__[\w-]+")


def neutral(text: str, record: Record) -> str:
    """Without ids, temporary paths and the prefix that an agent gives a scenario's tools."""
    text = rename_folder(text, record.folder, "<trial>")
    for pattern in IDS:
        text = pattern.sub(r"\1<id>", text)
    return PREFIXED_TOOL.sub(lambda found: record.tool_name(found[0]), text)
