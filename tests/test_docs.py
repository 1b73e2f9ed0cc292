"""The docs are current, their links lead somewhere, and their examples run."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import compare
from tests import generated
from tests.support import ROOT, clean_env, write
from tests.upstream import Upstream, say

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The SDK names the system and the date to the model, so counts vary by a few tokens.
FIGURE = re.compile(r"\$\d+\.\d+|\d{1,3}(?:,\d{3})+|\b[2-9]\d\d\b(?! (?:more )?lines)")
# Times and memory depend on the machine, and so do the widths of their columns.
TIMING = re.compile(r"[\d.]+\s(?:s|MB)\b|-{3,}")


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_generated_parts_are_current(bundled):
    for path, text in generated.files(bundled):
        then, now = (TIMING.sub("", version) for version in (path.read_text(), text))
        assert FIGURE.sub("N", then).split() == FIGURE.sub("N", now).split(), "Run `make docs`."
        old, new = ([float(re.sub("[$,]", "", n)) for n in FIGURE.findall(t)] for t in (then, now))
        assert new == pytest.approx(old, rel=0.02), "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_examples(page, tmp_path):
    for target in re.findall(r"\]\((?!https:|\*)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
    Path("docs").symlink_to(ROOT / "docs")
    for text in blocks(page, "yaml"):
        data = yaml.safe_load(text)
        if "prompt" in data:
            assert {t.outcome for t in compare.run(write("page.yaml", text)).trials} == {"passed"}
        elif "command" in data:
            assert text == (ROOT / f"docs/examples/{data['name']}.yaml").read_text()
    for script in blocks(page, "sh"):
        ran = subprocess.run(["sh", "-ec", script], env=clean_env(), capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
    shutil.copy(ROOT / "handrolled/loop.py", ".")  # As python.md tells its reader to.
    for program in blocks(page, "python"):
        with Upstream(lambda _: say("Nothing.")) as server:
            env = clean_env(**server.env, HOME=str(tmp_path))
            subprocess.run([sys.executable, "-c", program], env=env, check=True)
