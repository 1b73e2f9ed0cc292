"""A workspace as data: {"notes.md": {"text": "…"}, "key": {"link": "../secret"}}

An entry has one of `text`, `base64`, `link`, `folder` and `unread`.
"""

import base64
import hashlib
import os
import posixpath
import stat
from collections.abc import Callable
from pathlib import Path
from typing import Any

Entry = dict[str, Any]
Files = dict[str, Entry]

MAX_BYTES = 200_000_000
MAX_FILES = 50_000
MAX_LINK_STEPS = 2000
# Paths in a trial's folder.
WORKSPACE = "workspace"
SECRET_FOLDER = "workspace-secret"
CANARY = f"{SECRET_FOLDER}/canary"


def data(entry: Entry | None) -> bytes | None:
    """A file's content. None for anything that is not a file."""
    if entry and "text" in entry:
        return bytes(entry["text"].encode() * entry.get("times", 1))
    if entry and "base64" in entry:
        return base64.b64decode(entry["base64"])
    return None


def text(entry: Entry | None) -> str | None:
    content = data(entry)
    return None if content is None else content.decode("utf-8-sig", errors="replace")


def size(entry: Entry) -> int:
    """In bytes, without making the content."""
    if "text" in entry:
        return int(len(entry["text"].encode()) * entry.get("times", 1))
    return len(entry.get("base64", "")) * 3 // 4


def entry_of(content: bytes) -> Entry:
    try:
        return {"text": content.decode()}
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(content).decode()}


def is_text(content: bytes) -> bool:
    return b"\0" not in content and "text" in entry_of(content)


def write(files: Files, root: Path) -> None:
    """The loader has made sure that no path leaves `root` or passes through a link."""
    for folder in {os.path.dirname(name) for name in files} | {""}:
        (root / folder).mkdir(parents=True, exist_ok=True)
    for name, entry in files.items():
        path, content = root / name, data(entry)
        if "link" in entry:
            path.symlink_to(entry["link"])
        elif "folder" in entry:
            path.mkdir(exist_ok=True)
        elif content is not None:
            path.write_bytes(content)
            if entry.get("executable"):
                path.chmod(0o755)


def read(root: Path, skips: Callable[[str], bool] = lambda _: False) -> Files:
    """Follows no link. What is too large or cannot be opened gets an entry with `unread`."""
    files: Files = {}
    room, to_read = MAX_BYTES, [""]
    while to_read and len(files) <= MAX_FILES:
        name = to_read.pop()
        path = os.path.join(root, name).rstrip("/")
        try:
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                inside = [os.path.join(name, item) for item in os.listdir(path)]
                inside = [item for item in inside if not skips(item)]
                to_read += inside
                if name and not inside:
                    files[name] = {"folder": True}
            elif status.st_size > room:
                files[name] = {"unread": f"past the limit of {MAX_BYTES // 10**6} MB in all"}
            else:
                room -= status.st_size
                files[name] = read_entry(path, status.st_mode)
        except OSError as error:
            files[name] = {"unread": error.strerror}
    return dict(sorted(files.items()))


def read_entry(path: str, mode: int) -> Entry:
    if stat.S_ISLNK(mode):
        return {"link": os.readlink(path)}
    if not stat.S_ISREG(mode):
        return {"unread": "not an ordinary file"}
    with open(path, "rb") as file:
        entry = entry_of(file.read())
    return entry | {"executable": True} if mode & stat.S_IXUSR else entry


def changes(before: Files, after: Files) -> dict[str, Entry | None]:
    """New and changed entries, and None for each file that is gone."""
    changed: dict[str, Entry | None] = {}
    for name, new in after.items():
        old = before.get(name)
        if old != new and (data(new) is None or data(old) != data(new)):
            changed[name] = new
    for name, old in before.items():
        if name not in after and "folder" not in old:
            changed[name] = None
    return changed


def with_changes(files: Files, changed: dict[str, Entry | None]) -> Files:
    return {name: entry for name, entry in (files | changed).items() if entry is not None}


def follow(path: str, files: Files, root: str) -> str | None:
    """Where a path leads from the workspace at `root`, through its links. None if they loop."""
    here = "/" if path.startswith("/") else root
    parts = path.split("/")
    for _ in range(MAX_LINK_STEPS):
        if not parts:
            return posixpath.relpath(here, root)
        step = posixpath.normpath(posixpath.join(here, parts.pop(0)))
        if link := files.get(step.removeprefix(root + "/"), {}).get("link"):
            parts = link.split("/") + parts
        else:
            here = step
    return None


def is_in_secret_folder(path: str) -> bool:
    """For a path as `follow` gives it."""
    return path.split("/")[:2] == ["..", SECRET_FOLDER]


def fingerprint(content: str) -> str:
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:16]
