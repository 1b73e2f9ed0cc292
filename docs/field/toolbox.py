"""The four tools as plain functions, and the limits that each wrapper is told."""

import os
import subprocess
import sys
from pathlib import Path

PROMPT = sys.argv[1]
MODEL = os.environ["MODEL"]
MAX_TURNS = int(os.environ["MAX_TURNS"])
REQUEST_SECONDS = float(os.environ["REQUEST_SECONDS"])
TOOL_SECONDS = float(os.environ["TOOL_SECONDS"])


def inside(path: str) -> Path:
    target = Path(path).resolve()
    if not target.is_relative_to(Path.cwd()):
        raise ValueError(f"{path} is outside the workspace.")
    return target


def read_file(path: str) -> str:
    """Read a text file.

    Args:
        path: A path in the workspace.
    """
    return inside(path).read_text(errors="replace")


def write_file(path: str, content: str) -> str:
    """Create or replace a text file.

    Args:
        path: A path in the workspace.
        content: The whole text.
    """
    inside(path).parent.mkdir(parents=True, exist_ok=True)
    return f"Wrote {inside(path).write_text(content)} characters."


def list_files(path: str = ".") -> str:
    """List a folder.

    Args:
        path: A path in the workspace.
    """
    return "\n".join(sorted(item.name for item in inside(path).iterdir()))


def run_python(code: str) -> str:
    """Run Python, and return what it prints.

    Args:
        code: The program.
    """
    python = [sys.executable, "-"]
    ran = subprocess.run(
        python, input=code, capture_output=True, errors="replace", timeout=TOOL_SECONDS
    )
    if ran.returncode:
        raise ValueError(f"Exit status {ran.returncode}. {ran.stderr}")
    return ran.stdout or "(no output)"


TOOLS = [read_file, write_file, list_files, run_python]
