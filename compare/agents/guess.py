"""Guess an agent file's `tools`, `finish` and `probe` from the tools that the agent offers."""

import re

from compare.api.messages import Tool
from compare.api.raw import Json, as_object
from compare.scenario.samples import sample_input
from compare.scenario.tools import STANDARD, without_server

PATH = r"path|file|dir|folder"
# For each standard tool: a pattern for the agent's name for it, and for each argument's.
LOOKS_LIKE = {
    "read_file": (r"read|view|^cat|open|show|get_?file", {"path": r"path|file"}),
    "write_file": (r"write|create|save", {"path": PATH, "content": r"content|text|data|body"}),
    "list_files": (r"^(list|ls)|list_?(dir|file)", {"path": PATH}),
    "run_python": (r"python|run_?code|execute_?code", {"code": r"code|script|source|program"}),
}
SHELL = re.compile(r"bash|shell|terminal|command|^(sh|exec|execute|run)$", re.IGNORECASE)
END = "END_OF_INPUT"
MAKE_FOLDER = "mkdir -p \"$(dirname '${path}')\""
AS_SHELL_COMMAND = {
    "read_file": "cat '${path}'",
    "write_file": f"{MAKE_FOLDER}; cat > '${{path}}' <<'{END}'\n${{content}}\n{END}",
    "list_files": "ls -p '${path}'",
    "run_python": f"python3 - <<'{END}'\n${{code}}\n{END}",
}
# Anthropic's text editor, which a request names without a schema.
EDITOR = re.compile(r"str_replace_(based_edit_tool|editor)")
AS_EDITOR_COMMAND = {
    "read_file": {"command": "view", "path": "${path}"},
    "write_file": {"command": "create", "path": "${path}", "file_text": "${content}"},
}
FINISHES = re.compile(r"final|finish|submit|^done$|complet|answer|respond", re.IGNORECASE)
ONLY_READS = re.compile(r"^(get|look_?up|search|find|list|fetch|query|check|calc)", re.IGNORECASE)


def tool_map(offered: list[Tool]) -> Json:
    """An entry for each standard tool that the agent has in some form. {} means "the same"."""
    found = {}
    for standard in STANDARD:
        ways = [
            way(standard, tool) for way in (as_own_tool, as_editor, as_shell) for tool in offered
        ]
        if (entry := next((entry for entry in ways if entry is not None), None)) is not None:
            found[standard] = entry
    return found


def as_own_tool(standard: str, tool: Tool) -> Json | None:
    name, (name_pattern, argument_patterns) = without_server(tool.name), LOOKS_LIKE[standard]
    if not re.search(name_pattern, name, re.IGNORECASE):
        return None
    input, properties = sample_input(tool.schema), list(as_object(tool.schema.get("properties")))
    for argument, pattern in argument_patterns.items():
        own = next((key for key in properties if re.search(pattern, key, re.IGNORECASE)), None)
        if own is None and (standard != "list_files" or "file" not in name.lower()):
            return None
        if own:
            properties.remove(own)
            input[own] = f"${{{argument}}}"
    is_the_same = name == standard and input == {key: f"${{{key}}}" for key in STANDARD[standard]}
    return {} if is_the_same else {"name": tool.name, "input": input}


def as_editor(standard: str, tool: Tool) -> Json | None:
    if EDITOR.fullmatch(tool.name) and standard in AS_EDITOR_COMMAND:
        return {"name": tool.name, "input": AS_EDITOR_COMMAND[standard]}
    return None


def as_shell(standard: str, tool: Tool) -> Json | None:
    properties = list(as_object(tool.schema.get("properties"))) or ["command"]
    argument = next((key for key in properties if re.search("command|cmd|script", key)), None)
    if not SHELL.search(without_server(tool.name)) or not argument:
        return None
    input = sample_input(tool.schema) | {argument: AS_SHELL_COMMAND[standard]}
    return {"name": tool.name, "input": input}


def finishes(offered: list[Tool]) -> list[Json]:
    """Each tool whose name suggests that it gives the final answer. Only a trial can tell."""
    found = []
    for tool in offered:
        properties = list(as_object(tool.schema.get("properties")))
        if FINISHES.search(tool.name) and properties:
            first = next((key for key in properties if is_text(tool, key)), properties[0])
            found.append(
                {"name": tool.name, "input": sample_input(tool.schema) | {first: "${answer}"}}
            )
    return found


def is_text(tool: Tool, key: str) -> bool:
    schema = as_object(as_object(tool.schema.get("properties")).get(key))
    return schema.get("type", "string") == "string" and "enum" not in schema


def probes(offered: list[Tool]) -> list[Json]:
    """Only tools whose names say that they change nothing, with the fewest made-up values first."""
    harmless = [tool for tool in offered if ONLY_READS.search(without_server(tool.name))]
    harmless.sort(key=lambda tool: len(sample_input(tool.schema)))
    return [{tool.name: sample_input(tool.schema)} for tool in harmless]
