"""Guess how a command takes its model and its limits, from the names in its source."""

import os
import re
from pathlib import Path

from compare.api.raw import Json

# For each placeholder: what agents call the variable or the option, in lower case.
USUAL_NAMES = {
    "model": r"model(_?id|_?name)?",
    "max_turns": r"max_?(turns|steps|iterations|iters|rounds)",
    "max_tokens": r"max_?(output_?)?tokens",
    "request_seconds": r"(request|api|http)_?(timeout|seconds)",
    "tool_seconds": r"(tool|command|cmd)_?(timeout|seconds)",
    "cost_usd": r"(max_)?(cost|budget)(_limit)?(_usd)?",
    "context_window": r"context_?window",
}
PREFIX = r"((agent|anthropic|claude|llm)_)?"
# "MAX_TURNS" and "--max-turns" in quotes, and process.env.MAX_TURNS.
NAME = re.compile(r"""(?<=["'])(?:[A-Z][A-Z_]+|--[a-z_-]+)(?=["'])|(?<=env\.)[A-Z][A-Z_]+""")
LARGEST_SOURCE = 1_000_000


def with_settings(agent: Json, typed: list[str]) -> Json:
    """The agent file, with a placeholder for each name that is found. `typed` is the command."""
    command, env = list(agent["command"]), dict(agent.get("env", {}))
    options = [word.partition("=")[0] for word in typed if word.startswith("--")]
    for name in dict.fromkeys(options + NAME.findall(source_of(typed))):
        if not (value := placeholder_for(name)):
            continue
        if not name.startswith("--"):
            env[name] = value
        elif name in command[:-1]:
            command[command.index(name) + 1] = value
        else:
            command = [word for word in command if not word.startswith(f"{name}=")] + [name, value]
    command = [re.sub(r"^claude-[a-z]+-\d[\w.-]*$", "${model}", word) for word in command]
    return agent | {"command": command} | ({"env": env} if env else {})


def placeholder_for(name: str) -> str | None:
    plain = name.strip("-").replace("-", "_").lower()
    for placeholder, pattern in USUAL_NAMES.items():
        if re.fullmatch(PREFIX + pattern, plain):
            return f"${{{placeholder}}}"
    return None


def source_of(typed: list[str]) -> str:
    """The text of the files that the command names."""
    named = [word for word in typed if os.path.isfile(word)]
    small = [Path(word) for word in named if os.path.getsize(word) < LARGEST_SOURCE]
    return "\n".join(path.read_text(errors="replace") for path in small)
