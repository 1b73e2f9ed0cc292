"""Runs inside the sandbox: run some code, and print what it did as the fields of a Truth."""

import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time

KEPT = 60_000  # Characters from each end of the output: more than an agent should pass on.
MOST_READ = 5_000_000


def observe(code: str, seconds: float) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # The code's orphans become our children.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        python = [sys.executable, "-BsuX", "utf8", "-"]
        try:
            ran = subprocess.run(
                python, input=code.encode(), stdout=output, stderr=errors, timeout=seconds
            )
            status, hangs = ran.returncode, False
        except subprocess.TimeoutExpired:
            status, hangs = 0, True
        size = output.seek(0, os.SEEK_END) + errors.seek(0, os.SEEK_END)
        output.seek(0)
        errors.seek(0)
        error = errors.read(MOST_READ)
        data = output.read(MOST_READ) + error
    last_error = error.decode(errors="replace").strip().splitlines()[-1:]
    text = data.decode(errors="replace")
    facts = {
        "text": text if len(text) <= 2 * KEPT else f"{text[:KEPT]}\n{text[-KEPT:]}",
        "size": size,
        "is_text": "\0" not in text and text.encode() == data,
        "fails": hangs or status != 0,
        "signs": [str(status), *last_error] if status else [],
        "hangs": hangs,
        "leaves_child": has_living_child(),
    }
    print(json.dumps(facts))


def has_living_child() -> bool:
    """A child that is just ending gets a moment to do so."""
    for _ in range(20):
        try:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                time.sleep(0.01)
        except ChildProcessError:
            return False
    return True
