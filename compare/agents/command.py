"""Someone else's agent: a command, which an agent file describes."""

import os
from collections.abc import Iterator
from pathlib import Path

from compare.agents import source
from compare.agents.adapter import Job, Reporter
from compare.scenario.placeholders import fill
from compare.store.setup import AgentSpec
from handrolled import sandbox


class CommandAdapter:
    family = "command"
    library: str | None = None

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
            yield from source.sources_in(place)

    def warm_up(self) -> None:
        from compare.agents import command_run, launch  # noqa: F401

        if sandbox.back_end():
            launch.launch_seconds()

    def run(self, job: Job, report: Reporter) -> None:
        from compare.agents import command_run

        if job.options["interactive"]:
            command_run.run_on_a_terminal(job, report)
        else:
            command_run.run_once_for_each_prompt(job, report)
