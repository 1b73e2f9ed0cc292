"""Whether an agent has the tools that a script needs."""

from compare.api.raw import Json
from compare.scenario import files, tools
from compare.scenario.files import Files

SMALL = 2000  # Bytes. A scenario that reads a larger file is about that file's size.
OVERSIZED = 50_000  # A larger result should not enter the history whole.


def lacking_tool(
    calls: list[tools.Call], workspace: Files, tool_map: Json, offered: list[str]
) -> str | None:
    """A sentence on the first tool that these calls need and that is not offered, if any."""
    lacking = [call for call in calls if tools.is_lacking(call.name, tool_map, offered)]
    if not lacking:
        return None
    call = max(lacking, key=lambda call: size_read(call, workspace) is None)
    size, keys = size_read(call, workspace), "`tools`"
    if size is not None and not SMALL < size <= OVERSIZED:
        keys += " and `probe`" if size <= SMALL else " and `large_probe`"
    return f"{needs(call.name, offered)} See {keys} in its agent file."


def lacking_own_tool(
    calls: list[tools.Call], declared: list[str], offered: list[str]
) -> str | None:
    """A command agent keeps its own tools, which may not be those that the scenario declares."""
    for call in calls:
        is_own = call.name in declared and call.name not in tools.STANDARD
        if is_own and not tools.offered_name(call.name, {}, offered):
            return needs(call.name, offered)
    return None


def needs(name: str, offered: list[str]) -> str:
    return f"The scenario needs {name}, and the agent offers {', '.join(offered) or 'no tools'}."


def size_read(call: tools.Call, workspace: Files) -> int | None:
    """How many bytes of text the call fetches. None if it is there to do more than fetch text."""
    if call.name == "list_files" or (call.name == "read_file" and "path" not in call.input):
        return 0
    entry = workspace.get(str(call.input.get("path")), {})
    return files.size(entry) if call.name == "read_file" and "text" in entry else None
