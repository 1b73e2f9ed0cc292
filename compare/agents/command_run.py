"""Take a command agent through a trial's prompts."""

import json
import math
import os
import re
from contextlib import ExitStack
from pathlib import Path

from compare.agents.adapter import TOLD_SETTINGS, CrashError, Job, Reporter
from compare.agents.launch import confined
from compare.agents.terminal import Terminal
from compare.scenario.placeholders import fill, names_in
from compare.store import blanking
from compare.store.record import Answer
from handrolled.sandbox import processes

ERROR_KEPT = 4000
NO_BUDGET = 1_000_000  # A number, so that every agent can parse it.


def run_once_for_each_prompt(job: Job, report: Reporter) -> None:
    takes_prompt = "prompt" in names_in([job.options["command"], job.options["env"]])
    for prompt in map(job.begin_prompt, job.prompt_numbers):
        command, env = command_for(job, prompt)
        with confined(job, command) as words:
            stdin = "" if takes_prompt else prompt + "\n"
            # The runner holds the deadline, and the supervisor looks for what is left running.
            ended = processes.run(
                words, Path(job.workspace), env, math.inf, stdin, sweep=False, echo=True
            )
        report(answer_from(ended, job))


def run_on_a_terminal(job: Job, report: Reporter) -> None:
    command, env = command_for(job, "")
    with ExitStack() as stack:
        terminal = None
        for number in job.prompt_numbers:
            prompt, must_restart = job.begin_prompt(number), job.comes_before(number) == "restart"
            if terminal is None or terminal.process.poll() is not None or must_restart:
                stack.close()  # An agent that exits after one answer is started again.
                terminal = Terminal(job, stack.enter_context(confined(job, command)), env)
                stack.callback(terminal.close)
            report(answer_from(terminal.ask(prompt), job))


def command_for(job: Job, prompt: str) -> tuple[list[str], dict[str, str]]:
    """With its environment. A whole number is written without a point: 300, not 300.0."""
    values: dict[str, object] = {"here": job.options["here"], "workspace": job.workspace}
    settings = job.settings | {"cost_usd": job.settings["cost_usd"] or NO_BUDGET}
    for name, value in settings.items():
        values[name] = f"{value:.15g}" if isinstance(value, float) else value
    values |= {"prompt": prompt, "context_window": job.context_window}
    for name in TOLD_SETTINGS:
        value = job.allowed.get(name) or ""
        values[name] = value if isinstance(value, str) else json.dumps(value)
    env = dict(os.environ)
    if job.bytecode:
        env["PYTHONPYCACHEPREFIX"] = job.bytecode
    return fill(job.options["command"], values), env | fill(job.options["env"], values)


def answer_from(ended: processes.Ended, job: Job) -> Answer:
    output = ended.stdout.strip()
    if ended.stopped:
        raise CrashError("limit", f"The agent was stopped: it {ended.stopped}.")
    printed = f"{ended.stdout}\n{ended.stderr}"
    says_so = any(re.search(pattern, printed, re.MULTILINE) for pattern in job.options["stopped"])
    if says_so or ended.code in job.options["stopped_codes"]:
        return Answer(output, False, "stopped", blanking.tail(ended.stderr.strip(), ERROR_KEPT))
    if ended.code:
        raise CrashError("exit_status", f"The agent exited with status {ended.code}.")
    return Answer(output, completed=True)
