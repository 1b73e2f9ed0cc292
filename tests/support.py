"""What many tests need: the command, scenario files, and a gateway to talk to directly."""

import asyncio
import io
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

import psutil
import yaml

import compare
from compare.cli import execute
from compare.gateway import server
from compare.gateway.script import Script
from compare.gateway.scripted import ScriptedModel
from compare.gateway.session import Session
from compare.scenario.format import Task
from compare.store.record import Record, TrialLimits

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "compare"]
READ = {"call": {"read_file": {"path": "notes.md"}}}
ANSWER = {"find": {"cost": r"cost (\d+)"}, "say": "It cost ${cost}."}
PILOT = {
    "prompt": "What did the pilot cost?",
    "files": {"notes.md": "The pilot cost 4200 euros."},
    "script": [READ, ANSWER],
    "expect": {"answer_contains": ["4200"]},
}
# The start of an agent that makes one request.
ASK = """
import json, os, sys, urllib.request
body = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": sys.argv[1]}]}
url, key = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", os.environ["ANTHROPIC_API_KEY"]
urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), {"x-api-key": key}))
"""


def clean_env(**more):
    """Never the developer's own key or proxy."""
    return {"PATH": os.environ["PATH"], **more}


def cli(*words, env=None, status=0, before=(), alone=False):
    """Run the command in this process or, if `alone` or the test needs that, in a new one."""
    words, env = list(map(str, words)), env or {}
    if alone or before or env.keys() & {"TMPDIR", "AGENT_COMPARE_FRESH"}:
        command = [*before, *COMMAND, *words]
        ran = subprocess.run(
            command, capture_output=True, text=True, env=clean_env(**env), timeout=300
        )
    else:
        ran = in_this_process(words, env)
    assert ran.returncode == status, ran.stdout + ran.stderr
    assert "This is a fault in agent-compare" not in ran.stderr
    return ran


def in_this_process(words, env):
    out, err = io.StringIO(), io.StringIO()
    with (
        patch.dict(os.environ, clean_env(**env), clear=True),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            status = execute(words)
        except SystemExit as exit:
            status = exit.code
    return subprocess.CompletedProcess(words, status, out.getvalue(), err.getvalue())


def write(path, data):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(data if isinstance(data, str) else yaml.safe_dump(data, sort_keys=False))
    return path


def scenario(name="pilot", **changes):
    merged = {key: value for key, value in (PILOT | changes).items() if value is not None}
    return write(f"{name}.yaml", merged)


def trials(agents="handrolled,sdk", **changes):
    return compare.run(scenario(**changes), agents).trials


def script_agent(code, name="mine", **keys):
    write(f"{name}/agent.py", code)
    command = [sys.executable, "${here}/agent.py", "${prompt}"]
    return str(write(f"{name}/{name}.yaml", {"command": command, **keys}))


def verdicts(trial):
    return {name: found.verdict for name, found in trial.mechanics.items()}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)


def running_in(folder):
    """The processes whose home, directory or command line is under `folder`."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            traces = [*process.cmdline(), process.cwd(), process.environ().get("HOME", "")]
            if any(str(folder) in trace for trace in traces):
                found.append(process)
    return found


@contextmanager
def gateway(script, prompt="", **limits):
    """A scripted gateway with one trial. Yields its URL and its session.

    With no `prompt`, any request holds the task.
    """
    task = Task.model_validate({"prompt": prompt or "?", "script": script})
    limits = task.limits.model_dump() | {"context_window": 10**6} | limits
    record, position = Record([prompt], TrialLimits(**limits)), Script(task.script)
    session = Session(record, position, ScriptedModel(record, position, limits["context_window"]))
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    serving = server.serving()
    running = asyncio.run_coroutine_threadsafe(serving.__aenter__(), loop).result()
    running.sessions[session.token] = session
    try:
        yield running.url, session
    finally:
        for ending in (session.close(0, 1), serving.__aexit__(None, None, None)):
            asyncio.run_coroutine_threadsafe(ending, loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
