"""Run scenarios through agents, and store each trial as it ends."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from compare import defaults
from compare.agents import registry
from compare.agents.processes import pool
from compare.errors import WorkbenchError
from compare.runner.options import Options, Progress
from handrolled.settings import Settings

if TYPE_CHECKING:
    from compare.scenario.load import Scenario
    from compare.store.run import Run

StrPath = str | os.PathLike[str]


def run(
    scenarios: "Iterable[StrPath | Scenario] | StrPath" = (),
    agents: Iterable[StrPath] | str = defaults.AGENTS,
    *,
    out: StrPath | None = None,
    jobs: int | None = None,
    model: str = Settings.model,
    live: bool = False,
    repeat: int = 1,
    max_cost: float = defaults.MAX_COST,
    token_cap: int | None = None,
    resume: bool = False,
    progress: Progress | None = None,
    latest: bool = False,
    warm: pool.Pool | None = None,
) -> "Run":
    """Run each scenario through each agent, and return the stored run.

    The arguments are those of `agent-compare run`. `progress` is called with (None, done, total)
    at the start, and then with each trial as it ends. A run with its own `out` becomes the latest
    run only with `latest`. `warm` is for workers that outlast the run.
    """
    specs = registry.resolve(agents)
    options = Options(jobs, model, live, repeat, max_cost, token_cap)
    folder = None if out is None else Path(out)
    try:
        families = [agent.family for agent in specs]
        with nullcontext(warm) if warm else pool.warming(families) as workers:
            # The workers have started on their slow imports, so now we do ours.
            from compare.runner import plan, schedule
            from compare.store import writing

            made = plan.make(scenarios, specs, options)
            with writing.claimed(folder, made.setup, made.workspaces, resume) as stored:
                if latest or out is None:
                    writing.mark_latest(stored)
                schedule.complete(made, stored, workers, progress)
    except OSError as error:
        raise WorkbenchError(
            f"{error}. Finished trials are kept, and `run --resume` runs the rest."
        ) from error
    from compare.analysis.opening import open_run

    return open_run(stored.folder)  # A resumed run may have trials that older rules judged.
