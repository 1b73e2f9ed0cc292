"""How much disk a package takes, with all that it needs."""

from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def megabytes(package: str) -> int:
    names = {name for name, _ in needed_by(package, "", set())}
    return round(sum(map(size_of, names)) / 1_000_000)


def needed_by(package: str, extra: str, found: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """Each package that it brings, itself included, with each extra that is asked of it."""
    name = canonicalize_name(package)
    if (name, extra) not in found:
        found.add((name, extra))
        for needed in requirements_of(name):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                for its_extra in needed.extras or [""]:
                    needed_by(needed.name, its_extra, found)
    return found


@cache
def installed(name: str) -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=name)), None)


@cache
def requirements_of(name: str) -> list[Requirement]:
    package = installed(name)
    return [Requirement(line) for line in (package and package.requires) or []]


@cache
def size_of(name: str) -> int:
    """From the sizes that its installer noted, so without compiled bytecode."""
    package = installed(name)
    lines = ((package and package.read_text("RECORD")) or "").splitlines()
    return sum(int(line.rpartition(",")[2] or 0) for line in lines)
