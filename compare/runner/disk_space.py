"""Notice when the disk that trials share runs short, so that no agent is blamed for it."""

import asyncio
import os
import time
from pathlib import Path

WATCH_SECONDS = 0.02
PLENTY = 64_000_000  # Bytes.


class DiskSpace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        disk = os.statvfs(folder)
        # On a disk that is small to begin with, "short" is smaller too.
        self.least_bytes = min(PLENTY, disk.f_bavail * disk.f_frsize // 10)
        self.last_short = -1.0

    async def watch(self) -> None:
        while True:
            self.measure()
            await asyncio.sleep(WATCH_SECONDS)

    def measure(self) -> None:
        disk = os.statvfs(self.folder)
        out_of_bytes = disk.f_blocks and disk.f_bavail * disk.f_frsize <= self.least_bytes
        out_of_names = disk.f_files and not disk.f_favail
        if out_of_bytes or out_of_names:
            self.last_short = time.monotonic()

    def ran_short_since(self, began: float) -> bool:
        return self.last_short >= began
