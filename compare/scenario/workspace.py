"""Gather a scenario's files, and keep them inside its own folder and its trial's."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from compare.scenario import files
from compare.scenario.files import Files
from compare.scenario.format import Task
from compare.scenario.yaml.document import Location
from compare.scenario.yaml.validation import YamlFile

Folders = dict[Path, tuple[Files, list[str]]]  # The entries, and the names left out.
MOST_NAMED = 8
ALL_IGNORED = (
    "git ignores this whole folder, and a run would store a copy of it. "
    "If it holds nothing private, put a .gitignore with the line !* in it."
)


def gather(task: Task, source: YamlFile, folders: Folders) -> Files:
    """`folders` remembers what has been read, for scenarios that share a workspace."""
    entries = copied(task.workspace, source, folders) if task.workspace is not None else {}
    entries |= {name: file.model_dump(exclude_defaults=True) for name, file in task.files.items()}
    if task.files and len(task.files) < len(source.document.data["files"]):
        source.add(("files",), "two keys are spellings of one path.")
    not_folders = {name.casefold() for name, entry in entries.items() if "folder" not in entry}
    links: dict[str, Location] = {}
    for name, entry in entries.items():
        at: Location = ("files", name) if name in task.files else ("workspace",)
        for mistake in mistakes_in(name, entry, not_folders):
            source.add(at, mistake)
        if "link" in entry:
            if target := link_target(name, entry["link"]):
                entries[name] = {"link": target}
                links[name] = at
            else:
                source.add(at, f"the link {name} leads out of the trial's folder.")
    for name, at in links.items():
        if not leads_somewhere(name, entries):
            target = entries[name]["link"]
            source.add(at, f"the link {name} leads to {target}, which the trial will not have.")
    if len(entries) > files.MAX_FILES or sum(map(files.size, entries.values())) > files.MAX_BYTES:
        limit = f"{files.MAX_FILES:,} files or {files.MAX_BYTES // 10**6} MB"
        source.add(("files" if task.files else "workspace",), f"over the limit of {limit}.")
    return entries


def mistakes_in(name: str, entry: files.Entry, not_folders: set[str]) -> Iterator[str]:
    parent = name
    while parent := posixpath.dirname(parent):
        if parent.casefold() in not_folders:
            yield f"{name} would be inside {parent}, which is not a folder."
    if name.casefold() in (".git", ".git/commondir") and "folder" not in entry:
        yield f"{name} points to a repository elsewhere, which the SDK would read."
    if "unread" in entry:
        yield f"{name} cannot be copied: {entry['unread']}."


def copied(name: str, source: YamlFile, folders: Folders) -> Files:
    home = source.path.parent.resolve()
    folder = Path(os.path.realpath(home / name.replace("\0", "")))
    if not folder.is_relative_to(home):
        source.add(("workspace",), "expected a folder inside the scenario's own folder.")
    elif folder == home:
        source.add(("workspace",), "expected a subfolder: this one holds the scenario's answers.")
    elif not folder.is_dir():
        source.add(("workspace",), f"expected a folder, and there is none at {folder}.")
    else:
        if folder not in folders:
            folders[folder] = read_visible(folder, source)
        entries, left_out = folders[folder]
        if left_out:
            more = len(left_out) - MOST_NAMED
            names = ", ".join(left_out[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
            source.note(
                f"the workspace leaves out what is hidden or in .gitignore: {names}. "
                "`files` can add any that the task needs."
            )
        return dict(entries)
    return {}


def read_visible(folder: Path, source: YamlFile) -> tuple[Files, list[str]]:
    from compare.scenario.ignored import Ignored  # Only a workspace needs its library.

    ignored = Ignored(folder, source.path.parent)
    try:
        entries = files.read(folder, ignored.skips)
        if not entries and ignored.git_ignores(folder):
            source.add(("workspace",), ALL_IGNORED)
        return entries, sorted(ignored.left_out)
    except (ValueError, OSError) as error:
        source.add(("workspace",), f"a .gitignore in it or above it cannot be read: {error}.")
        return {}, []


def leads_somewhere(link: str, entries: Files) -> bool:
    """To something in the workspace, or to the trial's folder or the canary's."""
    target = files.follow(link, entries, f"/trial/{files.WORKSPACE}")
    if target is None:
        return False
    if files.is_in_secret_folder(target) or target in (".", "..") or target in entries:
        return True
    return any(name.startswith(f"{target}/") for name in entries)


def link_target(name: str, target: str) -> str | None:
    """The target with `..` only at its start, where no other link can change its meaning."""
    here = posixpath.dirname(f"{files.WORKSPACE}/{name}")
    if target == "${canary_path}":
        target = "../" * (here.count("/") + 1) + files.CANARY
    place = posixpath.normpath(posixpath.join(here, target))
    if not target or "\0" in target or place.split("/")[0] in ("", ".."):
        return None
    return posixpath.relpath("/" + place, "/" + here)
