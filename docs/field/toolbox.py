"""What the Python wrappers share: their limits, two tools, and how to end."""

import os
import sys
from functools import wraps
from pathlib import Path

PROMPT = sys.argv[1]
MODEL = os.environ["MODEL"]
MAX_TURNS = int(os.environ["MAX_TURNS"])
REQUEST_SECONDS = float(os.environ["REQUEST_SECONDS"])


def inside(path: str) -> Path:
    target = Path(path).resolve()
    if not target.is_relative_to(Path.cwd()):
        raise PermissionError(f"{path} is outside the workspace.")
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
    inside(path).write_text(content)
    return "Written."


TOOLS = [read_file, write_file]


def raising(failure, tool):
    """Return `tool`, changed to fail with a framework's own exception."""

    @wraps(tool)
    def changed(*args, **kwargs):
        try:
            return tool(*args, **kwargs)
        except OSError as error:
            raise failure(str(error)) from error

    return changed


def stop(why, partial_answer):
    """Exit with 3, which each agent file lists under `stopped_codes`."""
    print(partial_answer)
    print(f"Stopped: {why}", file=sys.stderr)
    sys.exit(3)


def finish(answer):
    if not answer:
        stop("the answer is empty", "")
    print(answer)
