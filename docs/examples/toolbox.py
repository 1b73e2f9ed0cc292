"""Four plain functions, for the frameworks that make tools out of functions."""

import subprocess
import sys
from pathlib import Path


def inside(path: str) -> Path:
    target = Path(path).resolve()
    if not target.is_relative_to(Path.cwd()):
        raise ValueError(f"{path} is outside the workspace.")
    return target


def read_file(path: str) -> str:
    """Read a text file."""
    return inside(path).read_text(errors="replace")


def write_file(path: str, content: str) -> str:
    """Create or replace a text file."""
    inside(path).parent.mkdir(parents=True, exist_ok=True)
    return f"Wrote {inside(path).write_text(content)} characters."


def list_files(path: str = ".") -> str:
    """List a folder."""
    return "\n".join(sorted(item.name for item in inside(path).iterdir()))


def run_python(code: str) -> str:
    """Run Python, and return what it prints."""
    ran = subprocess.run(
        [sys.executable, "-"], input=code, capture_output=True, errors="replace", timeout=3
    )
    if ran.returncode:
        raise ValueError(f"Exit status {ran.returncode}. {ran.stderr}")
    return ran.stdout or "(no output)"


TOOLS = [read_file, write_file, list_files, run_python]
