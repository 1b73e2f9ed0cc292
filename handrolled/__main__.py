"""python -m handrolled "question" --workspace DIR"""

import sys

from handrolled import cli
from handrolled.upgrading import names_in


def main() -> int:
    options = cli.parser("handrolled")
    names = names_in("handrolled.upgrades")
    options.add_argument("--upgrade", action="append", choices=[*names, "all"])
    args, settings = cli.parse(options)
    upgrades = args.upgrade or []
    if settings.cost_usd:
        upgrades.append("budget")
    elif "budget" in upgrades:
        options.error("--upgrade budget needs --max-cost USD")

    from handrolled.agent import Agent  # A second's work, so not for --help.

    agent = Agent(args.workspace, settings, upgrades)
    return max(cli.show(agent.ask(question)) for question in args.question)


if __name__ == "__main__":
    sys.exit(main())
