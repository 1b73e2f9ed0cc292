"""`make demo` finds a Python that will do, or says how to get one."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, write

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

# Stands in for a Python of some version. It makes environments, and installs nothing.
PYTHON = f"""#!/bin/sh
case "$1 $2" in
  "-m venv") [ "$3" = --clear ] && rm -rf .venv; mkdir -p .venv/bin
    [ -e .venv/bin/python ] || cp "$0" .venv/bin/python; cp "$0" .venv/bin/pip ;;
  -c*) exec {sys.executable} -c "import sys; sys.version_info = (3, MINOR); $2" ;;
  "-m pip") echo installed with 3.MINOR ;;
esac
"""


def python(path, minor):
    write(path, PYTHON.replace("MINOR", str(minor))).chmod(0o755)


def make(*words):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy2(ROOT / name, name)
    for name in ("make", "rm", "mkdir", "cp", "touch", "echo"):
        if not Path("bin", name).exists():
            Path("bin", name).symlink_to(shutil.which(name))
    here = Path.cwd()
    command = ["make", "install", f"FOLDERS={here}/bin", *words]
    env = {"PATH": f"{here}/bin", "HOME": str(here)}
    ran = subprocess.run(command, env=env, capture_output=True, text=True)
    return ran.returncode, ran.stdout


@pytest.mark.parametrize("left_behind", [None, 9])
@pytest.mark.parametrize("own", [9, 10, 13])
@pytest.mark.parametrize("other", [None, 10, 11, 15])
def test_it_installs_with_a_python_that_is_new_enough_if_there_is_one(own, other, left_behind):
    python("bin/python3", own)
    if other:
        python(f"bin/python3.{other}", other)
    if left_behind:
        python(".venv/bin/python", left_behind)
    status, said = make()
    if usable := [minor for minor in (own, other) if minor and minor >= 11]:
        assert status == 0 and f"installed with 3.{usable[0]}" in said
        assert "installed" not in make()[1]
    else:
        assert status and "brew install python" in said and "installed" not in said


def test_a_named_python_replaces_the_environment_unless_it_is_too_old():
    python("bin/python3", 13)
    python("bin/newer", 14)
    python("bin/older", 9)
    assert "installed with 3.13" in make()[1]
    assert "installed with 3.14" in make("PYTHON=newer")[1]
    assert "which older is not" in make("PYTHON=older")[1] and Path(".venv/bin/pip").exists()
