"""Where the bundled scenarios are, and which paths a scenario may name."""

import posixpath
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

BUNDLED = Path(__file__).resolve().parents[2] / "scenarios"


def path_inside(path: str) -> str:
    """A path in the workspace, in its plainest spelling."""
    plain = posixpath.normpath(path)
    if "\\" in path:
        raise ValueError("expected / between the parts of a path, not a backslash.")
    if plain == "." or plain.startswith("/") or ".." in path.split("/") or "\0" in path:
        raise ValueError("expected a relative path inside the workspace, without '..'.")
    if len(plain) > 1000 or any(len(part.encode()) > 255 for part in plain.split("/")):
        raise ValueError("expected a path of at most 1,000 characters, with 255 in any part.")
    return plain


Inside = Annotated[str, AfterValidator(path_inside)]
