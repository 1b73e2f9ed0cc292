"""Write a file whole or not at all, and remove a folder whatever is in it."""

import os
import subprocess
from pathlib import Path


def write(path: Path, text: str, durable: bool = False) -> None:
    """`durable` also waits for the disk, for what cost money to get."""
    if path.exists() and not path.is_file():  # Such as /dev/stdout, which must not be replaced.
        path.write_text(text, encoding="utf-8", errors="replace")
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.{path.name[:200]}")
    try:
        with draft.open("w", encoding="utf-8", errors="replace") as file:
            file.write(text)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def remove(folder: Path | str) -> None:
    """An agent's code can lock folders, or nest them deeper than shutil.rmtree goes."""
    script = 'rm -rf "$1" || { chmod -R u+rwx "$1"; rm -rf "$1"; }'
    command = ["/bin/sh", "-c", script, "sh", os.path.abspath(folder)]
    subprocess.run(command, env={"PATH": os.defpath}, stderr=subprocess.DEVNULL)
