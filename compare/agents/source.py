"""An agent's source code: listings for the views, and a fingerprint for --resume."""

import ast
import hashlib
import os
import re
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from compare.api.raw import compact
from compare.store.setup import Listing

ROOT = Path(__file__).parents[2]
SOURCE = (".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".go", ".rs", ".php", ".sh", ".jar")
PACKAGE_FOLDERS = ("node_modules", "site-packages", "__pycache__")
MOST_FILES = 5_000
LARGEST_READ = 1_000_000  # A larger file, such as an interpreter, counts by its size and date.


def listing(path: str) -> Listing:
    """`path` is from the project's root. A file of the user's is listed under its name alone."""
    with tokenize.open(ROOT / path) as file:
        text = file.read()
    return Listing(Path(path).name if os.path.isabs(path) else path, text, logic_lines(text))


def upgrade_listing(path: str) -> Listing:
    """An upgrade's docstring names its mechanics: "overload, rate_limit (one setting): retry." """
    plain = listing(path)
    docstring = ast.get_docstring(ast.parse(plain.text)) or ""
    named = re.match(r"([a-z_]+(?:, [a-z_]+)*)( \(one setting\))?:", docstring)
    mechanics = named[1].split(", ") if named else []
    is_one_setting = bool(named and named[2])
    return Listing(
        plain.path, plain.text, plain.lines, mechanics, needs_in(plain.text), is_one_setting
    )


def bundled_path(package: str, upgrade: str) -> str:
    return f"{package}/upgrades/{upgrade}.py"


def needs_in(text: str) -> list[str]:
    """The bundled upgrades that this source builds on, and those that they build on."""
    needs = []
    for package, name in re.findall(r"(?m)^from (\w+)\.upgrades import (\w+)$", text):
        needs += with_its_needs(package, name)
    return needs


def with_its_needs(package: str, upgrade: str) -> list[str]:
    path = ROOT / bundled_path(package, upgrade)
    return [*needs_in(path.read_text(encoding="utf-8")), upgrade] if path.is_file() else []


def logic_lines(text: str) -> int:
    """The rule behind the 81: lines that are not blank, a comment or a docstring."""
    docstrings: set[int] = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            docstrings.update(range(node.lineno, (node.end_lineno or node.lineno) + 1))
    lines = [line.strip() for n, line in enumerate(text.splitlines(), 1) if n not in docstrings]
    return len([line for line in lines if line and not line.startswith("#")])


def fingerprint(files: Iterable[Path], variables: dict[str, str]) -> str:
    digest = hashlib.sha256(compact(variables).encode(errors="replace"))
    for path in islice(files, MOST_FILES):
        with suppress(OSError):
            status = path.stat()
            if status.st_size > LARGEST_READ:
                digest.update(f"{status.st_size} {status.st_mtime}".encode())
            elif path.is_file():
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def sources_in(top: Path) -> Iterator[Path]:
    return files_in(top, SOURCE)


def files_in(top: Path, endings: str | tuple[str, ...] = "") -> Iterator[Path]:
    """Without what is hidden, installed packages and stored runs. `top` may be one file."""
    if top.is_file():
        yield top
    for folder, subfolders, names in islice(os.walk(top), MOST_FILES):
        if is_installed(folder, names) or ("run.json" in names and "workspaces" in subfolders):
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        wanted = [name for name in names if name.endswith(endings) and not name.startswith(".")]
        yield from (Path(folder, name) for name in sorted(wanted))


def is_installed(folder: str, names: list[str]) -> bool:
    """Whether a folder with these files holds installed packages, and nothing of the user's."""
    return "pyvenv.cfg" in names or os.path.basename(folder) in PACKAGE_FOLDERS
