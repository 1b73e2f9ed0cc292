"""concurrent_tools: calls that only read run side by side. Writes wait."""

from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

from anthropic.types import ToolUseBlock

from handrolled.wired import Wired

THREADS = ThreadPoolExecutor(max_workers=10)


class Upgrade(Wired):
    def run_tools(self, calls: list[ToolUseBlock]) -> list[dict[str, Any]]:
        results, run = [], super().run_tools
        for only_reads, group in groupby(calls, self.only_reads):
            if only_reads and len(calls) > 1:
                jobs = [THREADS.submit(run, [call]) for call in group]
                results += [job.result()[0] for job in jobs]
            else:
                results += run(list(group))
        return results

    def only_reads(self, call: ToolUseBlock) -> bool:
        return call.name in self.workspace.read_only
