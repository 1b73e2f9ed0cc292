"""A scenario's `tools`, as functions that the bundled agents can call."""

import json
from collections import Counter
from typing import Any

from compare.agents.adapter import Job
from compare.api.raw import Json, compact
from compare.scenario.placeholders import fill
from handrolled.own_tools import Tool
from handrolled.tools import STANDARD, ToolError, Workspace

# The tool's code is compiled by itself, so that its errors have its own line numbers.
PROGRAM = (
    "import json\nexec(compile({code!r}, {name!r}, 'exec'), {{'input': json.loads({input!r})}})"
)


def tools_for(job: Job) -> list[str | Tool]:
    if job.tools is None:
        return list(STANDARD)
    workspace = Workspace(job.workspace, job.settings["tool_seconds"])
    chosen: list[str | Tool] = []
    for name, declared in job.tools.items():
        function = ScenarioTool(name, declared, workspace)
        described = declared["description"], declared["input_schema"]
        tool = Tool(name, *described, function, declared["read_only"])
        chosen.append(name if name in STANDARD else tool)
    return chosen


class ScenarioTool:
    def __init__(self, name: str, declared: Json, workspace: Workspace) -> None:
        self.name = name
        self.declared = declared
        self.workspace = workspace
        self.times_called: Counter[int] = Counter()  # By the first result that fits the input.

    def __call__(self, /, **input: Any) -> str:
        results = self.declared["results"] or []
        fitting = [index for index, result in enumerate(results) if result["input"] == input]
        if fitting:  # They are given in order, and then the last one again.
            turn = min(self.times_called[fitting[0]], len(fitting) - 1)
            self.times_called[fitting[0]] += 1
            return self.replay(results[fitting[turn]])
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
