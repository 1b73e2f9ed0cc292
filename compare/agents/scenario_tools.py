"""A scenario's `tools`, as functions that the bundled agents can call."""

import json
import mmap
from typing import Any

from compare.agents.adapter import Job, Reporter, ToolStart
from compare.api.raw import Json, compact
from compare.scenario.placeholders import fill
from handrolled import tools
from handrolled.own_tools import Tool
from handrolled.tools import STANDARD, ToolError, Workspace

# The tool's code is compiled by itself, so that its errors have its own line numbers.
PROGRAM = (
    "import json\nexec(compile({code!r}, {name!r}, 'exec'), {{'input': json.loads({input!r})}})"
)


def tools_for(job: Job, report: Reporter) -> list[str | Tool]:
    """Each reports as it starts, which is after the agent has allowed the call and checked it."""
    check = tools.check

    def check_and_report(name: str, input: Json) -> None:
        check(name, input)
        report(ToolStart(name))

    tools.check = check_and_report  # The last step before a standard tool starts.
    if job.tools is None:
        return list(STANDARD)
    workspace = Workspace(job.workspace, job.settings["tool_seconds"])
    chosen: list[str | Tool] = []
    for name, declared in job.tools.items():
        function = ScenarioTool(name, declared, workspace, report)
        described = declared["description"], declared["input_schema"]
        tool = Tool(name, *described, function, declared["read_only"])
        chosen.append(name if name in STANDARD else tool)
    return chosen


class ScenarioTool:
    def __init__(self, name: str, declared: Json, workspace: Workspace, report: Reporter) -> None:
        self.name = name
        self.declared = declared
        self.workspace = workspace
        self.report = report
        # A byte for each result, in memory that the processes before and after a restart share.
        self.was_given = mmap.mmap(-1, len(declared["results"] or []) + 1)

    def __call__(self, /, **input: Any) -> str:
        self.report(ToolStart(self.name))
        results = self.declared["results"] or []
        fitting = [index for index, result in enumerate(results) if result["input"] == input]
        if fitting:  # They are given in order, and then the last one again.
            index = next((index for index in fitting if not self.was_given[index]), fitting[-1])
            self.was_given[index] = True
            return self.replay(results[index])
        if code := self.declared["run"]:
            program = PROGRAM.format(code=code, name=self.name, input=json.dumps(input))
            return self.workspace.run_python(program)
        if self.declared["returns"] is None:
            raise ToolError(f"The scenario has no result for {self.name}({compact(input)}).")
        values = dict.fromkeys(self.declared["input_schema"].get("properties", {}), "")
        values |= {k: v if isinstance(v, str) else compact(v) for k, v in input.items()}
        return str(fill(self.declared["returns"], values))

    def replay(self, result: Json) -> str:
        for path, text in result["files"].items():
            if text is None:
                self.workspace.resolve(path).unlink(missing_ok=True)
            else:
                self.workspace.write_file(path, text)
        if result["error"]:
            raise ToolError(result["returns"])
        return str(result["returns"])
