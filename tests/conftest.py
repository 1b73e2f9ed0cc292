import fcntl
import os
import signal
import sys
from contextlib import ExitStack, contextmanager

import hypothesis
import pytest

import compare
from compare.agents.processes import pool
from handrolled import sandbox
from tests import generated, records

# Speed belongs in the benchmarks, and a busy machine must not fail a generated case.
hypothesis.settings.register_profile("untimed", deadline=None, suppress_health_check=["too_slow"])
hypothesis.settings.load_profile("untimed")
# A background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# So that `python3` and `agent-compare` are this environment's, as after `activate`.
os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Each test works in an empty folder, without the developer's API settings."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "CLAUDE")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True, scope="session")
def warm_workers():
    """Runs in this process share their workers, which saves each a second of imports."""
    start_pool, pools = pool.warming, {}

    @contextmanager
    def shared(families):
        key = os.environ["PATH"], os.getenv(sandbox.CHOICE)
        if key not in pools:
            pools[key] = stack.enter_context(start_pool([]))
        for family in set(families) - pools[key].workers.keys():
            pools[key].workers[family] = pool.Worker(family, pools[key].scratch)
        yield pools[key]

    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "warming", shared)
        yield


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """The stored run of every bundled scenario. `make docs` records it again."""
    return records.unpacked("bundled", tmp_path_factory.mktemp("stored"))


@pytest.fixture(scope="session")
def bundled(tmp_path_factory, worker_id):
    """Every bundled scenario through every bundled agent, run once for all test processes."""
    root = tmp_path_factory.getbasetemp()
    folder = (root if worker_id == "master" else root.parent) / "bundled"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return compare.run(agents=generated.AGENTS, out=folder, resume=folder.exists())


@pytest.fixture(params=sandbox.BACK_ENDS)
def back_end(request, monkeypatch):
    if not sandbox.works(request.param):
        pytest.skip(f"{request.param} does not work on this machine")
    monkeypatch.setenv(sandbox.CHOICE, request.param)
    return request.param
