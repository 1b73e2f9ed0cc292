"""Someone else's agent: a command, which an agent file describes."""

import os
from collections.abc import Iterator
from pathlib import Path

from compare.agents import source
from compare.agents.adapter import CrashError, Job, Reporter
from compare.scenario.placeholders import fill, names_in
from compare.store.record import Answer
from compare.store.setup import AgentSpec

ERROR_KEPT = 500
NO_BUDGET = 1_000_000  # A number, so that every agent can parse it.


class CommandAdapter:
    family = "command"

    def recognise(self, name: str) -> AgentSpec | None:
        path = Path(os.path.expanduser(name))
        if not os.path.isfile(path):
            return None
        from compare.agents.agent_file import load  # Slow, and the bundled agents do without.

        return load(path, self.family)

    def code(self) -> None:
        return None

    def source_files(self, agent: AgentSpec) -> Iterator[Path]:
        """Each file that its command names, and the source files where it can read."""
        here = agent.options["here"]
        for word in fill(agent.options["command"], {"here": here}):
            if os.path.isfile(path := os.path.join(here, word)):
                yield Path(path)
        for place in map(Path, [here, *agent.options["reads"]]):
            yield from [place] if place.is_file() else source.sources_in(place)

    def warm_up(self) -> None:
        import compare.agents.launch  # noqa: F401

    def run(self, job: Job, report: Reporter) -> None:
        from compare.agents.launch import launch

        template = job.options["command"]
        for prompt in job.each_prompt():
            command = fill(template, values_for(job) | {"prompt": prompt})
            stdin = "" if "prompt" in names_in(template) else prompt + "\n"
            ended = launch(job, command, stdin)
            output = ended.stdout.strip()
            if ended.stopped:
                raise CrashError("limit", f"The agent was stopped: it {ended.stopped}.")
            if ended.code == 0:
                report(Answer(output, completed=True))
            elif ended.code in job.options["stopped_codes"]:
                report(Answer(output, False, "stopped", ended.stderr.strip()[-ERROR_KEPT:]))
            else:
                raise CrashError("exit_status", f"The agent exited with status {ended.code}.")


def values_for(job: Job) -> dict[str, object]:
    """What the placeholders in its command stand for. 300.0 is written as 300."""
    values: dict[str, object] = {"here": job.options["here"], "workspace": job.workspace}
    for name, value in job.settings.items():
        values[name] = f"{value:.15g}" if isinstance(value, float) else value
    values["cost_usd"] = values["cost_usd"] or NO_BUDGET
    return values
