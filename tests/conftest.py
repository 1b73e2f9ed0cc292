import os

import pytest

import compare
from handrolled import sandbox
from tests import generated


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Each test works in an empty folder, without the developer's API settings."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def bundled(tmp_path_factory):
    """Every bundled scenario, through every bundled agent."""
    return compare.run(agents=generated.AGENTS, out=tmp_path_factory.mktemp("bundled"))


@pytest.fixture(params=sandbox.BACK_ENDS)
def back_end(request, monkeypatch):
    if not sandbox.works(request.param):
        pytest.skip(f"{request.param} does not work on this machine")
    monkeypatch.setenv(sandbox.CHOICE, request.param)
    return request.param
