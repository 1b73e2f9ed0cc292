import pytest

import compare
from tests.support import write

NASTY = "=1+1 | </script><script>window.hacked=1</script><img src=x onerror=hacked=1> \x1b[31m\x07 {{7*7}}"


@pytest.fixture(scope="session")
def nasty(tmp_path_factory):
    """A run in which every piece of text is an attempt on some view."""
    folder = tmp_path_factory.mktemp("nasty")
    calls = [
        {"read_file": {"path": "a"}},
        {"write_file": {"path": "<b>\x1b[2J", "content": NASTY}},
        {NASTY: {}},
    ]
    scenario = {
        "about": NASTY,
        "prompt": NASTY,
        "files": {"a": NASTY + "漢字" * 99},
        "script": [{"call": calls}, {"say": NASTY}],
        "expect": {"answer_lacks": [NASTY]},
    }
    return compare.run(write(folder / "=a|<i>&.yaml", scenario), out=folder / "run")
