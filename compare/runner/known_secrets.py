"""Which values are secret in a run: those that the user handed to it, or to one of its agents."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from compare.api import prices
from compare.api.raw import compact, map_text
from compare.gateway.upstream import Upstream, setting
from compare.scenario.placeholders import names_in
from compare.store.setup import AgentSpec

# OPENAI_API_KEY, PGPASSWORD, authToken and --api-key, but not MAX_TOKENS or GIT_AUTHOR.
SECRET_NAME = re.compile(
    r"(key|token|secret|passw(or)?d|passphrase|credential|cookie|authorization|webhook)(?![a-z])"
    r"|(?<![a-z])(auth|pass|pw|pat|dsn|(api.?)?keys|secrets|credentials)(?![a-z])|.pwd",
    re.IGNORECASE,
)
INNER_SETTING = re.compile(r"""([a-zA-Z][\w-]*)"?(?:=|: )\s*"?(?:Bearer |Basic )?([^\s"&;$]+)""")
IN_URL = re.compile(r"://[^/\s:@]*:([^/\s]+)@")
SETTING = re.compile(r"""(?m)^\s*(?:export\s+)?([\w:/.-]+)\s*=[ \t]*(?:"([^"]*)"|'([^']*)'|(.+))""")
LARGEST_SETTINGS_FILE = 100_000


def find(agents: list[AgentSpec], upstream: Upstream | None, public: object) -> dict[str, str]:
    """Each secret value, with the name that takes its place.

    What comes from the shell or a hidden file is secret under any name, unless it is a model's id
    or stands in the JSON data `public`. What an agent file spells out is secret only if its name
    says so.
    """
    secrets: dict[str, str] = {}
    known = ""
    for agent in agents:
        handed = [*variables_of(agent).items(), *in_hidden_files(agent)]
        secrets |= named_like_secrets([*handed, *in_agent_file(agent)])
        if handed and not known:  # It holds every workspace, so it is written out at most once.
            known = compact(public)
        secrets |= {v: name for name, v in handed if v not in known and not prices.lookup(v)}
    keys = [setting("API_KEY"), setting("AUTH_TOKEN")]
    return secrets | dict.fromkeys([*keys, *(upstream.secrets.values if upstream else [])], "key")


def named_like_secrets(settings: list[tuple[str, str]]) -> dict[str, str]:
    """A secret may also be a part of a value, as in https://me:SECRET@host/?api_key=SECRET."""
    found: dict[str, str] = {}
    for name, value in settings:
        inner = [*INNER_SETTING.findall(value), *(("password", p) for p in IN_URL.findall(value))]
        found |= {v: key for key, v in [*inner, (name, value)] if v and SECRET_NAME.search(key)}
    return found


def without_secret_settings(agent: AgentSpec) -> AgentSpec:
    """For run.json. Here even a value that is too short to look for in other text is left out."""
    if not agent.is_foreign:
        return agent
    secrets = named_like_secrets(in_agent_file(agent))

    def blanked(text: str) -> str:
        for value in sorted(secrets, key=len, reverse=True):
            text = re.sub(rf"(?<![^\s=:]){re.escape(value)}(?!\w)", f"[{secrets[value]}]", text)
        return text

    own = {key: map_text(agent.options[key], blanked) for key in ("command", "env")}
    return replace(agent, options=agent.options | own)


def variables_of(agent: AgentSpec) -> dict[str, str]:
    """Those that it is passed from the user's shell."""
    return {name: os.environ[name] for name in agent.variables if name in os.environ}


def in_agent_file(agent: AgentSpec) -> list[tuple[str, str]]:
    """Its `env`, and each word of its command. A word's name is the option before it, if any."""
    found = list(agent.options.get("env", {}).items())
    for before, word in pairwise(agent.options.get("command", [])):
        is_value = re.fullmatch(r"--?[\w-]+", before) and not word.startswith("--")
        found.append((before.lstrip("-") if is_value else "", word))
    return [("" if names_in(value) else name, value) for name, value in found]


def in_hidden_files(agent: AgentSpec) -> Iterator[tuple[str, str]]:
    """The NAME=value lines of a file such as .env, if `reads` names it."""
    for path in map(Path, agent.options.get("reads", [])):
        with suppress(OSError):
            if path.name.startswith(".") and path.stat().st_size <= LARGEST_SETTINGS_FILE:
                text = path.read_text(errors="replace")
                for name, double, single, plain in SETTING.findall(text):
                    yield name, double or single or plain.split(" #")[0].strip()
