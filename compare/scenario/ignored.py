"""What a workspace leaves out of its folder: hidden files, and those that git would ignore."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from compare.scenario.paths import BUNDLED


class Ignored:
    def __init__(self, root: Path, home: Path) -> None:
        """`root` is the workspace's folder, and `home` the scenario's."""
        self.root, self.home = root.resolve(), home.resolve()
        self.left_out: list[str] = []
        self._rules: dict[Path, GitIgnoreSpec] = {}

    def skips(self, name: str) -> bool:
        path = self.root / name
        skipped = path.name.startswith(".") or self.git_ignores(path)
        if skipped:
            self.left_out.append(name)
        return skipped

    def kept(self) -> Iterator[Path]:
        for folder, subfolders, names in os.walk(self.root):
            inside = Path(folder).relative_to(self.root)
            subfolders[:] = [name for name in subfolders if not self.skips(str(inside / name))]
            yield from (Path(folder, name) for name in names if not self.skips(str(inside / name)))

    def git_ignores(self, path: Path) -> bool:
        """As in git, the nearest rule that names a path decides, up to the repository's root."""
        ending = "/" if path.is_dir() else ""
        for folder in path.parents:
            if rules := self.rules_in(folder):
                ignored = rules.check_file(f"{path.relative_to(folder)}{ending}").include
                if ignored is not None:
                    return ignored
            if folder == self.top:
                break
        return False

    @cached_property
    def top(self) -> Path | None:
        """The root of the repository that holds the scenario, if one does."""
        if self.home == BUNDLED:  # Installed in a user's repository, whose rules are not for it.
            return self.home
        folders = [self.home, *self.home.parents]
        return next((folder for folder in folders if os.path.exists(folder / ".git")), None)

    def rules_in(self, folder: Path) -> GitIgnoreSpec:
        if folder not in self._rules:
            lines = lines_of(folder / ".git/info/exclude") + lines_of(folder / ".gitignore")
            if folder in self.home.parents:
                # A scenario may itself lie in an ignored folder, such as scratch/.
                # That rule says nothing about which of its files are private.
                home = f"{self.home.relative_to(folder)}/"
                lines = [
                    line for line in lines if not GitIgnoreSpec.from_lines([line]).match_file(home)
                ]
            self._rules[folder] = GitIgnoreSpec.from_lines(lines)
        return self._rules[folder]


def lines_of(file: Path) -> list[str]:
    if not os.path.isfile(file) or file.is_symlink():
        return []
    return file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
