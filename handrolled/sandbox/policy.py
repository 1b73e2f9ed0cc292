"""What a confined process may do."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

# Every confined process may read these: programs and their libraries.
SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
    sys.prefix,
    sys.base_prefix,
    os.path.realpath(sys.base_prefix),
    # macOS. Homebrew's `etc` and `var` are left out: they hold the user's data.
    "/System/Library",
    "/private/var/select",
    "/opt/homebrew/bin",
    "/opt/homebrew/Cellar",
    "/opt/homebrew/Frameworks",
    "/opt/homebrew/lib",
    "/opt/homebrew/opt",
)


@dataclass(frozen=True)
class Policy:
    write: list[str]
    read: list[str]
    withheld: list[str] = field(default_factory=list)  # Cut out of `read`.
    port: int | None = None  # The one loopback port that it may connect to.
    sweep: bool = True  # Whether the processes that it starts end with it.

    @property
    def read_in_withheld(self) -> list[str]:
        """It may read a file that `read` names, even in a withheld folder."""
        withheld = set(map(Path, self.withheld))
        return [
            path for path in self.read if withheld & set(Path(path).parents)
        ]
