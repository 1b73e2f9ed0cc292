"""python -m sdk_version "question" --workspace DIR"""

import asyncio
import sys

from handrolled import cli


async def main() -> int:
    options = cli.parser("sdk_version")
    options.add_argument(
        "--stock", action="store_true", help="add the SDK's tools and prompt"
    )
    args, settings = cli.parse(options)

    from sdk_version.agent import ResearchAgent  # Slow, so not for --help.

    async with ResearchAgent(args.workspace, settings, args.stock) as agent:
        return max([cli.show(await agent.ask(q)) for q in args.question])


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
