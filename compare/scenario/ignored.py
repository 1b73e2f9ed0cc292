"""What a workspace leaves out of its folder: hidden files, and those that .gitignore names."""

from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec


class Ignored:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.left_out: list[str] = []
        self._rules: dict[PurePosixPath, GitIgnoreSpec] = {}

    def skips(self, name: str) -> bool:
        path = PurePosixPath(name)
        skipped = path.name.startswith(".") or self.git_ignores(path)
        if skipped:
            self.left_out.append(name)
        return skipped

    def git_ignores(self, path: PurePosixPath) -> bool:
        """As in git, the nearest .gitignore that names a path decides."""
        ending = "/" if (self.root / path).is_dir() else ""
        for folder in path.parents:
            ignored = (
                self.rules_in(folder).check_file(f"{path.relative_to(folder)}{ending}").include
            )
            if ignored is not None:
                return ignored
        return False

    def rules_in(self, folder: PurePosixPath) -> GitIgnoreSpec:
        if folder not in self._rules:
            file = self.root / folder / ".gitignore"
            text = ""
            if file.is_file() and not file.is_symlink():
                text = file.read_text(encoding="utf-8-sig", errors="replace")
            self._rules[folder] = GitIgnoreSpec.from_lines(text.splitlines())
        return self._rules[folder]
