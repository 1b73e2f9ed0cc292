"""Stored runs, on which mechanics and views are tested in a moment. `make docs` rewrites them."""

import io
import json
import platform
import re
import sys
import tarfile
import tempfile
from pathlib import Path

import compare
from tests.support import ROOT

STORED = ROOT / "tests/stored"


def unpacked(name, folder):
    with tarfile.open(STORED / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return compare.open_run(folder)


def store(run, name, agents):
    setup = json.loads((run.folder / "run.json").read_text())
    setup["agents"] = [agent for agent in setup["agents"] if agent["name"] in agents]
    texts = {"run.json": json.dumps(setup)}
    for pattern in ("workspaces/*", *(f"trials/*/{agent}.1.jsonl" for agent in agents)):
        for path in sorted(run.folder.glob(pattern)):
            texts[str(path.relative_to(run.folder))] = path.read_text()
    with tarfile.open(STORED / f"{name}.tar.xz", "w:xz") as archive:
        for path, text in texts.items():
            data = anonymous(text).encode()
            member = tarfile.TarInfo(path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))


def anonymous(text):
    """Without the paths and the kernel of the machine that made the run."""
    temporary = str(Path(tempfile.gettempdir()).resolve())
    for path, name in ((sys.prefix, "/venv"), (sys.base_prefix, "/python"), (ROOT, "/project")):
        text = text.replace(f"{path}/", f"{name}/")
    text = text.replace(f"{temporary}/agent-compare-", "/scratch/")
    text = text.replace(re.sub(r"\W|_", "-", f"{temporary}/agent-compare-"), "-scratch-")
    return text.replace(f'"{ROOT}', '"/project').replace(platform.release(), "0.0")
