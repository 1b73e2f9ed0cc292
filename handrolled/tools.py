"""The four tools, which both agents share."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from handrolled import pictures, sandbox
from handrolled.own_tools import Tool
from handrolled.sandbox import processes

MAX_FILE_BYTES = 20_000_000


def define(name: str, about: str, *required: str, **inputs: str) -> Any:
    """Describe a tool to the model. Every input here is a string."""
    properties = {
        key: {"type": "string", "description": description}
        for key, description in inputs.items()
    }
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }
    return {"name": name, "description": about, "input_schema": schema}


PATH = "A path relative to the workspace."
TOOLS = [
    define("read_file", "Read a text file.", "path", path=PATH),
    define(
        "write_file",
        "Create or replace a text file.",
        "path",
        "content",
        path=PATH,
        content="The whole text of the file.",
    ),
    define("list_files", "List a folder, by default the top one.", path=PATH),
    define(
        "run_python",
        "Run Python in the workspace, offline, and return what it prints.",
        "code",
        code="The program.",
    ),
]
STANDARD = {tool["name"]: tool for tool in TOOLS}
Tools = Iterable[str | Tool]  # A name stands for one of the four.


class ToolError(Exception):
    """A failure whose message is meant for the model."""

    def __repr__(self) -> str:
        return str(self)  # The loop tells the model an error's repr.


class WorkspaceEscapeError(ToolError):
    """A path leads out of the workspace."""


class Workspace:
    def __init__(
        self,
        root: str | Path,
        tool_seconds: float = 30,
        tools: Tools = tuple(STANDARD),
    ) -> None:
        self.root = Path(root).resolve(strict=True)
        self.tool_seconds = tool_seconds
        chosen = list(tools)
        self.own = {t.name: t for t in chosen if isinstance(t, Tool)}
        self.tools: list[Any] = [definition(tool) for tool in chosen]
        self.read_only = {"read_file", "list_files"} - self.own.keys()
        self.read_only |= {t.name for t in self.own.values() if t.read_only}

    def execute(self, name: str, input: dict[str, Any]) -> tuple[Any, bool]:
        """Run a tool, and return (content, is_error). Never raises.

        The content is text or, for a picture, a list of the API's blocks.
        """
        try:
            content, is_error = self.call(name, input), False
        except OSError as error:
            content = f"{error.strerror or error}: {input.get('path', name)}"
            is_error = True
        except Exception as error:
            content, is_error = str(error) or repr(error), True
        if not isinstance(content, str):
            return content, is_error
        # A lone surrogate would make the next request invalid.
        content = content.encode(errors="replace").decode()
        return content if content.strip() else "(no output)", is_error

    async def run(self, name: str, input: dict[str, Any]) -> tuple[Any, bool]:
        """The same, for async code. Cancelling it ends the code that runs."""
        import asyncio  # Slow, and the loop does without.

        cancelled = threading.Event()
        processes.CANCELLED.set(cancelled)
        try:
            return await asyncio.to_thread(self.execute, name, input)
        finally:
            cancelled.set()

    def call(self, name: str, input: dict[str, Any]) -> Any:
        offered = [tool["name"] for tool in self.tools]
        if name not in offered:
            raise ToolError(f"No tool named {name}. Use {', '.join(offered)}.")
        if name in self.own:
            return self.own[name].call(input)
        check(name, input)
        return getattr(self, name)(**input)

    def resolve(self, path: str) -> Path:
        # Follow `..` and links first, then compare parts.
        target = Path(os.path.realpath(self.root / path))
        if not target.is_relative_to(self.root):
            raise WorkspaceEscapeError(f"{path} is outside the workspace.")
        # A link that loops is left unresolved, and a pipe would block for ever.
        if target != Path(os.path.realpath(target)) or target.is_fifo():
            raise ToolError(f"{path} is not an ordinary file or folder.")
        return target

    def read_file(self, path: str) -> str | list[dict[str, Any]]:
        target = self.resolve(path)
        if target.stat().st_size > MAX_FILE_BYTES:
            raise ToolError(f"{path} is too large to read. Use run_python.")
        if picture := pictures.read(target):
            return [picture]
        return target.read_text(encoding="utf-8-sig", errors="replace")

    def write_file(self, path: str, content: str) -> str:
        target, data = self.resolve(path), content.encode()
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
        return f"Wrote {len(data)} bytes to {path}."

    def list_files(self, path: str = ".") -> str:
        with os.scandir(self.resolve(path)) as entries:
            return "\n".join(sorted(listed(entry) for entry in entries))

    def run_python(self, code: str) -> str:
        # The sandbox ends the code and all that it started.
        ended = sandbox.run_python(code, self.root, self.tool_seconds)
        output = ended.stdout + ended.stderr
        if ended.stopped:
            raise ToolError(f"{output}Stopped: the code {ended.stopped}.")
        if ended.code:
            raise ToolError(f"{output}Exit status {ended.code}.")
        return output


def definition(tool: str | Tool) -> dict[str, Any]:
    if isinstance(tool, Tool):
        return tool.definition()
    if tool not in STANDARD:
        raise ValueError(f"No standard tool is named {tool}.")
    return dict(STANDARD[tool])


def listed(entry: os.DirEntry[str]) -> str:
    is_folder = entry.is_dir(follow_symlinks=False)
    return f"{entry.name}/" if is_folder else entry.name


def check(name: str, input: dict[str, Any]) -> None:
    """Say what is wrong, so that the model's next call can be right."""
    schema = STANDARD[name]["input_schema"]
    for key in schema["required"]:
        if key not in input:
            raise ToolError(f"{name} needs `{key}`.")
    for key, value in input.items():
        if key not in schema["properties"]:
            raise ToolError(f"{name} takes no `{key}`.")
        if not isinstance(value, str):
            raise ToolError(f"`{key}` must be a string.")
