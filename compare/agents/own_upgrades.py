"""Upgrades that are files of the user's, such as ./mine.py."""

import ast
import runpy
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from compare.agents.adapter import CrashError
from compare.errors import InputError
from handrolled.upgrading import upgrade_in

OURS = ("compare", "handrolled", "sdk_version")  # A file in the checkout has these beside it.


def names_a_file(upgrade: str) -> bool:
    return upgrade.lower().endswith(".py")


def checked_paths(name: str, chosen: list[str], is_for_sdk: bool = False) -> list[str]:
    """The full path of each file among the upgrades that the agent `name` has chosen."""
    paths = [Path(item).expanduser() for item in chosen if names_a_file(item)]
    for path in paths:
        try:
            tree = ast.parse(path.read_bytes(), path)
        except (OSError, SyntaxError, ValueError) as error:
            raise InputError(f"{name}: cannot load {path}: {error}") from None
        defined = {(type(node), getattr(node, "name", None)) for node in tree.body}
        has_function = is_for_sdk and (ast.FunctionDef, "configure") in defined
        if (ast.ClassDef, "Upgrade") not in defined and not has_function:
            other = ", or a function named configure" if is_for_sdk else ""
            raise InputError(f"{name}: {path} must hold a class named Upgrade{other}.")
        imported = set(imported_by(path))
        if is_for_sdk and not has_function and imported & set(OURS) == {"handrolled"}:
            raise InputError(f"{name}: {path} is for the loop. One for the SDK builds on Bare.")
        if not is_for_sdk and "sdk_version" in imported:
            raise InputError(f"{name}: {path} is for the SDK. One for the loop builds on Loop.")
    return [str(path.resolve()) for path in paths]


def load(path: str) -> Any:
    """In the agent's own process. Like a script, the file can import the modules beside it."""
    sys.dont_write_bytecode = True  # An edit within the same second would go unnoticed.
    sys.path.insert(0, str(Path(path).parent))
    for module in modules_beside(Path(path)):  # Another upgrade's may have had the same name.
        sys.modules.pop(module.stem, None)
    try:
        return upgrade_in(runpy.run_path(path))
    except Exception as error:
        raise CrashError("cannot_start", f"Its upgrade cannot be loaded: {error!r}.") from None


def with_their_modules(paths: list[str]) -> Iterator[Path]:
    for path in map(Path, paths):
        yield path
        for module in modules_beside(path):
            yield from python_files(module)


def modules_beside(path: Path) -> list[Path]:
    """The files and packages in its folder that a file imports, and those that they import."""
    found: list[Path] = []
    unread = [path]
    while unread:
        for name in imported_by(unread.pop()):
            for module in (path.parent / name, path.parent / f"{name}.py"):
                is_module = module.is_file() or (module / "__init__.py").is_file()
                if is_module and name not in OURS and module not in (path, *found):
                    found.append(module)
                    unread += python_files(module)
    return found


def python_files(module: Path) -> list[Path]:
    return sorted(module.rglob("*.py")) if module.is_dir() else [module]


def imported_by(path: Path) -> Iterator[str]:
    """`import a.b` and `from a.b import c` both give `a`."""
    with suppress(OSError, SyntaxError, ValueError):  # Loading it will say what is wrong.
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
