"""What each kind of agent must provide. registry.py lists the kinds."""

import socket
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from compare.api.raw import Json
from compare.store.record import Answer, Crash, Stretch
from compare.store.setup import AgentSpec, Code
from handrolled.result import Result

# Those of a scenario's `settings` that a command can be told, through a placeholder.
TOLD_SETTINGS = ("fallback_model", "forbid", "output_schema", "subagents")


@dataclass
class Job:
    """What an agent's process is told about its trial."""

    options: Json  # From the AgentSpec.
    upgrades: list[str]
    prompts: list[str]
    settings: Json  # The model, the prompt and the limits, as the fields of Settings.
    tools: Json | None  # The scenario's own, if it has any.
    allowed: Json  # The scenario's `settings`.
    before_prompt: dict[str, str]
    context_window: int
    folder: str
    workspace: str
    user_home: str
    port: int
    token: str
    env: dict[str, str]
    bytecode: str | None  # A folder for Python's compiled modules, which the agent's trials share.
    withheld: list[str]  # Hidden files, in folders that it may otherwise read.
    is_control: bool
    is_foreign: bool
    needs_sandbox: bool

    def begin_prompt(self, number: int) -> str:
        """Tells the gateway as each later prompt begins: two prompts can have the same words."""
        if number > 1:
            self.ask_gateway(f"/prompt/{number}")
        return self.prompts[number - 1]

    @property
    def prompt_numbers(self) -> range:
        return range(1, len(self.prompts) + 1)

    def comes_before(self, number: int) -> str | None:
        """What the user does before that prompt: "interrupt", "restart", or nothing."""
        return self.before_prompt.get(str(number))

    def ask_gateway(self, path: str) -> str:
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(f"POST {path} HTTP/1.0\r\nx-api-key: {self.token}\r\n\r\n".encode())
            return connection.makefile(errors="replace").read().partition("\n\n")[2]


class ToolStart(NamedTuple):
    name: str


class Reporter(Protocol):
    def __call__(self, item: Answer | Stretch | ToolStart) -> None: ...


class Adapter(Protocol):
    """The first three run in the workbench, so slow imports belong inside the last two."""

    family: str
    library: str | None  # The package that such an agent needs installed, if we know it.

    def recognise(self, name: str) -> AgentSpec | None:
        """The agent that a name in --agents stands for, if it is of this kind."""

    def code(self) -> Code | None:
        """The source that views may show."""

    def source_files(self, agent: AgentSpec) -> Iterator[Path]:
        """The files that must not change before a run is resumed."""

    def warm_up(self) -> None:
        """Load, once, whatever every trial would otherwise load."""

    def run(self, job: Job, report: Reporter) -> None:
        """In the trial's own process: ask each prompt, and report each answer."""


class CrashError(Exception):
    """An agent's failure that needs no traceback."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.crash = Crash(reason, detail)


def answer_of(result: Result, turns: int | None) -> Answer:
    tokens = sum(vars(result.usage).values())
    return Answer(result.output, result.completed, result.reason, result.error, turns, tokens)
