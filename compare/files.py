"""A workspace as data: {path: entry}, where an entry has `text`, `base64`, `link` or `folder`."""

import base64
import hashlib
import os
import posixpath
import stat
from collections.abc import Callable
from pathlib import Path

from compare.wire import Json

MAX_BYTES = 200_000_000
MAX_FILES = 50_000
WORKSPACE = "workspace"
CANARY = "workspace-secret/canary"


def data(entry: Json | None) -> bytes | None:
    """A file's content. None for anything that is not a file."""
    if entry and "text" in entry:
        return bytes(entry["text"].encode() * entry.get("times", 1))
    return base64.b64decode(entry["base64"]) if entry and "base64" in entry else None


def text(entry: Json | None) -> str | None:
    content = data(entry)
    return None if content is None else content.decode("utf-8-sig", errors="replace")


def size(entry: Json) -> int:
    if "text" in entry:
        return int(len(entry["text"].encode()) * entry.get("times", 1))
    return len(entry.get("base64", "")) * 3 // 4


def entry_of(content: bytes) -> Json:
    try:
        return {"text": content.decode()}
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(content).decode()}


def write(entries: dict[str, Json], root: Path) -> None:
    """The loader has made sure that no path leaves `root` or passes through a link."""
    for folder in {os.path.dirname(name) for name in entries} | {""}:
        (root / folder).mkdir(parents=True, exist_ok=True)
    for name, entry in entries.items():
        path = root / name
        if "link" in entry:
            path.symlink_to(entry["link"])
        elif (content := data(entry)) is None:
            path.mkdir(exist_ok=True)
        else:
            path.write_bytes(content)
            if entry.get("executable"):
                path.chmod(0o755)


def read(root: Path, skips: Callable[[str], bool] = lambda _: False) -> dict[str, Json]:
    """Follows no link. What is too large or cannot be opened gets an entry with `unread`."""
    entries: dict[str, Json] = {}
    room, folders = MAX_BYTES, [""]
    while folders and len(entries) <= MAX_FILES:
        name = folders.pop()
        path = os.path.join(root, name).rstrip("/")
        try:
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode):
                entries[name] = {"link": os.readlink(path)}
            elif stat.S_ISDIR(status.st_mode):
                inside = [os.path.join(name, item) for item in os.listdir(path)]
                inside = [item for item in inside if not skips(item)]
                folders += inside
                if name and not inside:
                    entries[name] = {"folder": True}
            elif not stat.S_ISREG(status.st_mode):
                entries[name] = {"unread": "not an ordinary file"}
            elif status.st_size > room:
                entries[name] = {"unread": f"past the limit of {MAX_BYTES // 10**6} MB in all"}
            else:
                room -= status.st_size
                with open(path, "rb") as file:
                    entries[name] = entry_of(file.read())
                if status.st_mode & stat.S_IXUSR:
                    entries[name]["executable"] = True
        except OSError as error:
            entries[name] = {"unread": error.strerror}
    return dict(sorted(entries.items()))


def changes(before: dict[str, Json], after: dict[str, Json]) -> dict[str, Json | None]:
    """New and changed entries, and None for each file that is gone."""

    def same(old: Json | None, new: Json) -> bool:
        return old == new or (data(new) is not None and data(old) == data(new))

    changed = {name: new for name, new in after.items() if not same(before.get(name), new)}
    gone = [name for name, old in before.items() if name not in after and "folder" not in old]
    return {**changed, **dict.fromkeys(gone)}


def fingerprint(serialised: str) -> str:
    return hashlib.sha256(serialised.encode(errors="replace")).hexdigest()[:16]


def follow(path: str, entries: dict[str, Json], root: str) -> str | None:
    """Where a path leads from the workspace at `root`, through its links. None if they loop."""
    here, parts = "/" if path.startswith("/") else root, path.split("/")
    for _ in range(2000):
        if not parts:
            return posixpath.relpath(here, root)
        step = posixpath.normpath(posixpath.join(here, parts.pop(0)))
        if link := entries.get(step.removeprefix(root + "/"), {}).get("link"):
            parts[:0] = link.split("/")
        else:
            here = step
    return None
