"""python -m handrolled "question" --workspace DIR"""

import sys

from handrolled import cli
from handrolled.upgrades import UPGRADES


def main() -> int:
    options = cli.parser("handrolled")
    names = [*UPGRADES, "all"]
    options.add_argument("--upgrade", action="append", choices=names)
    args, settings = cli.parse(options)

    from handrolled.agent import Agent  # A second's work, so not for --help.

    agent = Agent(args.workspace, settings, args.upgrade or ())
    return max(cli.show(agent.ask(question)) for question in args.question)


if __name__ == "__main__":
    sys.exit(main())
