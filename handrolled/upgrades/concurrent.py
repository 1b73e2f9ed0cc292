"""concurrent_tools: calls that only read run side by side. Writes wait."""

from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

from anthropic.types import ToolUseBlock

from handrolled.loop import Loop

THREADS = ThreadPoolExecutor(max_workers=10)


class Upgrade(Loop):
    def run_tools(self, calls: list[ToolUseBlock]) -> list[dict[str, Any]]:
        results: list[dict[str, Any]] = []
        for only_reads, group in groupby(calls, self.only_reads):
            if only_reads and len(calls) > 1:
                results += THREADS.map(self.answer, group)
            else:
                results += map(self.answer, group)
        return results

    def only_reads(self, call: ToolUseBlock) -> bool:
        return call.name in self.workspace.read_only
