"""The baseline: the same two agents, four at a time, with no isolation, record or report.

python bare.py TASKS WORKSPACE, with ANTHROPIC_BASE_URL naming the instant server.
"""

import asyncio
import sys

from handrolled.agent import Agent
from sdk_version.agent import ResearchAgent

PROMPT = "What do the three notes say?"


async def main(tasks, workspace):
    slots = asyncio.Semaphore(4)

    async def loop():
        async with slots:
            return await asyncio.to_thread(lambda: Agent(workspace).ask(PROMPT))

    async def sdk():
        async with slots, ResearchAgent(workspace) as agent:
            return await agent.ask(PROMPT)

    results = await asyncio.gather(*(agent() for _ in range(tasks) for agent in (loop, sdk)))
    assert all(result.completed and len(result.steps) == 4 for result in results)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), sys.argv[2]))
