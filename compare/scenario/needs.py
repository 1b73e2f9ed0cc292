"""Whether an agent has the tools that a script needs."""

from compare.api.raw import Json
from compare.scenario import files, tools
from compare.scenario.files import Files
from compare.scenario.format import Step

SMALL = 2000  # Bytes. A scenario that reads a larger file is about that file's size.


def lacking_tool(
    steps: list[Step], workspace: Files, tool_map: Json, has_probe: bool, offered: list[str]
) -> str | None:
    """A sentence on the first tool that is needed and not offered, if there is one."""
    calls = [call for step in steps for call in step.all_calls()]
    lacking = [call for call in calls if tools.is_lacking(call.name, tool_map, offered)]
    needed = [call for call in lacking if not any_call_would_do(call, workspace)]
    if not lacking or (has_probe and not needed):
        return None
    keys = "`tools`" if needed else "`tools` and `probe`"
    return f"{needs((needed or lacking)[0].name, offered)} See {keys} in its agent file."


def lacking_own_tool(steps: list[Step], declared: list[str], offered: list[str]) -> str | None:
    """A command agent keeps its own tools, which may not be those that the scenario declares."""
    for call in (call for step in steps for call in step.all_calls()):
        is_own = call.name in declared and call.name not in tools.STANDARD
        if is_own and not tools.offered_name(call.name, {}, offered):
            return needs(call.name, offered)
    return None


def needs(name: str, offered: list[str]) -> str:
    return f"The scenario needs {name}, and the agent offers {', '.join(offered) or 'no tools'}."


def any_call_would_do(call: tools.Call, workspace: Files) -> bool:
    """True if it only fetches a fact from a short text, or is there for its wrong arguments."""
    if call.name != "read_file":
        return call.name == "list_files"
    if "path" not in call.input:
        return True
    entry = workspace.get(str(call.input["path"]), {})
    return "text" in entry and files.size(entry) <= SMALL
