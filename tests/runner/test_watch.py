"""--watch never leaves a stale verdict on the screen."""

import os
import select
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import ASK, COMMAND, ROOT, clean_env, scenario, script_agent, write

pytestmark = pytest.mark.slow


@contextmanager
def watching(*words):
    """Yields a function that waits for the next round, and returns what that printed."""
    command = [*COMMAND, "run", *words, "--watch"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=clean_env(), **pipes) as process:

        def next_round():
            text = b""
            while b"Waiting for a change" not in text:
                assert select.select([process.stdout], [], [], 60)[0] and process.poll() is None
                text += os.read(process.stdout.fileno(), 65536)
            return text.decode()

        try:
            yield next_round
        finally:
            process.send_signal(signal.SIGINT)


def test_a_new_verdict_follows_each_save_of_an_upgrade():
    write("mine.py", "from handrolled.loop import Loop\nclass Upgrade(Loop): pass\n")
    with watching("empty_reply", "--agents", "handrolled+./mine.py") as next_round:
        assert "!empty_reply" in next_round()
        write("mine.py", "class Upgrade(")
        assert "cannot load" in next_round()
        write("new.py", (ROOT / "handrolled/upgrades/nudge.py").read_text()).replace("mine.py")
        assert "✓empty_reply" in next_round()


def test_and_each_change_to_a_workspace_or_a_folder_of_scenarios():
    scenario("tasks/pilot", files=None, workspace="data")
    with watching("tasks", "--agents", "handrolled", "--format", "csv") as next_round:
        assert "there is none at" in next_round()
        write("new/notes.md", "It cost 4200.").parent.replace("tasks/data")
        assert ",passed," in next_round()
        write("new.md", "It cost 1.").replace("tasks/data/notes.md")
        assert "It cost 1." in next_round()
        Path("tasks/data/notes.md").unlink()
        assert "could not find" in next_round()
        scenario("second").replace("tasks/second.yaml")
        assert "second," in next_round()


def test_and_each_change_to_a_file_that_a_command_reads():
    agent = script_agent(ASK + "print(open(sys.path[0] + '/prompt.txt').read())")
    write("mine/prompt.txt", "4200")
    with watching(scenario(script=[{"say": "4200"}]), "--agents", agent) as next_round:
        assert "passed" in next_round()
        write("new.txt", "nothing").replace("mine/prompt.txt")
        assert "failed" in next_round()
