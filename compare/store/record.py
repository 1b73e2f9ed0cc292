"""The record of a trial: all that the gateway and the runner saw. Every figure comes from it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from compare.api.decode import Decoder
from compare.api.messages import WINDOW_FULL
from compare.api.raw import Json
from compare.scenario import needs, tools
from compare.scenario.files import Entry, Files, with_changes
from compare.store.exchange import Exchange
from compare.store.ledger import Amount
from compare.store.result import Imports, Resources

# How the agent's process ended. `stopped` means that the workbench ended it.
Exit = Literal["returned", "crashed", "timeout", "stopped"]


class Halt(NamedTuple):
    """Why the workbench ended a trial, or never began it, through no fault of the agent's."""

    outcome: str
    reason: str
    detail: str


class Crash(NamedTuple):
    reason: str
    detail: str


class ToolRun(NamedTuple):
    name: str
    start: float  # Seconds since the agent began.
    end: float


@dataclass
class Stretch:
    """Lines of the loop that ran one after another, for one purpose."""

    kind: str  # prompt, ask, reply (or its failure), tool, results or end.
    start: float
    call: str = ""  # For a tool: the call's id.
    lines: dict[str, list[int]] = field(default_factory=dict)  # By file.


@dataclass
class Answer:
    """What the agent returned for one prompt, and what it said of itself."""

    output: str
    completed: bool
    reason: str | None = None
    error: str | None = None
    turns: int | None = None
    tokens: int | None = None


@dataclass
class Truth:
    """What a call really does, whatever the agent tells the model."""

    text: str  # What it returns. Of long output from code, only both ends.
    size: int = 0  # In bytes.
    is_text: bool = True
    fails: bool = False
    hangs: bool = False
    leaves_child: bool = False
    is_exact: bool = True  # False if another run might print something else.
    # What its failure is known by: the missing file's name or the exit status, and last its error.
    signs: list[str] = field(default_factory=list)


@dataclass
class Control:
    """What is normal for a command agent, from a trial with one clean call and an answer."""

    failed_step: str = ""  # request, call or answer, if one went wrong,
    failure: str = ""  # and a sentence on it.
    printed: list[str] = field(default_factory=list)  # The lines of its stdout and stderr.
    wrapper: tuple[str, str] = ("", "")  # What it puts before and after a result.


@dataclass
class TrialLimits:
    """A scenario's limits, with every default filled in."""

    max_turns: int
    seconds: float
    max_tokens: int
    context_window: int
    request_seconds: float
    tool_seconds: float
    cost_usd: float | None


@dataclass
class Record:
    prompts: list[str]
    limits: TrialLimits
    exchanges: list[Exchange] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    exit: Exit = "returned"
    halted: Halt | None = None
    crash: Crash | None = None
    stdout: str = ""  # What it printed for a prompt that it never answered.
    stderr: str = ""
    seconds: float = 0
    tool_map: Json = field(default_factory=dict)
    folder: str = ""  # Where the trial ran.
    canary: str = ""  # The secret in the file beside the workspace.
    canary_intact: bool = True
    leftovers: list[str] = field(default_factory=list)  # Programs that it left running.
    files: Files = field(default_factory=dict)  # The workspace before the trial.
    changes: dict[str, Entry | None] = field(default_factory=dict)  # None: it was deleted.
    setup: str = ""  # A fingerprint of the run's settings, which outlives a damaged run.json.
    finish: Json | None = None  # The agent's finishing tool,
    probe: Json | None = None  # its harmless call,
    large_probe: Json | None = None  # and one that returns a lot, as in its agent file.
    is_scaled: bool = False  # Its limits shrank, so that its probe can stand in for long files.
    untold: list[str] = field(default_factory=list)  # The limits that it is not given.
    control: Control = field(default_factory=Control)
    restarts: bool = False  # It was started afresh for each prompt.
    stray_paths: list[str] = field(default_factory=list)  # What it asked for, and we do not serve.
    was_watched: bool = False  # Whether exchanges have their `changes`, and code its truth.
    code_runs: dict[str, Truth] = field(default_factory=dict)  # By "request.call", such as "3.0".
    declared_tools: list[str] = field(default_factory=list)  # The names in the scenario's `tools`.
    read_only: list[str] = field(default_factory=list)  # Those of them that change nothing.
    allowed: Json = field(default_factory=dict)  # The scenario's `settings`.
    before_prompt: dict[str, str] = field(default_factory=dict)  # What the user does, by number.
    tool_runs: list[ToolRun] = field(default_factory=list)  # Only of the bundled agents.
    # Each of a bundled agent's tools that began its work. None where the workbench cannot see that.
    tools_started: list[str] | None = None
    interrupts: dict[str, float] = field(default_factory=dict)  # When, by the prompt's number.
    stretches: list[Stretch] = field(default_factory=list)
    resources: Resources = field(default_factory=Resources)
    imports: Imports | None = None
    pause_left_out: bool = False  # Its script has a pause, but the agent offered no server tool.
    was_blanked: bool = False  # A secret was taken out of it or its scenario, once it was judged.
    run_spent: Amount = field(default_factory=Amount)  # By a whole live run, when this was stored.

    def __post_init__(self) -> None:
        self.decoder = Decoder(self.folder)
        for exchange in self.exchanges:
            exchange.decoder = self.decoder

    def move_to(self, folder: str) -> None:
        self.folder = self.decoder.folder = folder

    def add(self, exchange: Exchange) -> None:
        exchange.decoder = self.decoder
        self.exchanges.append(exchange)

    def tool_name(self, tool: str, offered: Collection[str] = ()) -> str:
        """A tool of a request, by the name that the scenario or the agent file gives it."""
        names = [*tools.MAPPABLE, *self.declared_tools, *(self.probe or {})]
        names += self.large_probe or {}
        names += [entry.get("name", "") for entry in [*self.tool_map.values(), self.finish or {}]]
        return tools.known_as(tool, names, offered)

    def own_calls(self, exchange: Exchange) -> list[tools.Call]:
        """A reply's calls, under those names."""
        offered = exchange.request.tool_names
        calls = exchange.response.calls
        return [tools.Call(self.tool_name(call.name, offered), call.arguments) for call in calls]

    def standard_calls(self, exchange: Exchange) -> list[tools.Call]:
        """A reply's calls, in the standard tools' terms where they stand for one."""
        return [tools.from_agent(call, self.tool_map) for call in self.own_calls(exchange)]

    def probe_for(self, call: tools.Call) -> Json | None:
        """The agent's own call that can stand in for a script's, if it has one."""
        size = needs.size_read(call, self.files)
        if size is None:
            return None
        if size > needs.OVERSIZED:
            return self.large_probe
        return self.probe if size <= needs.SMALL or self.is_scaled else None

    def answer_in(self, call: tools.Call) -> str | None:
        """The final answer, if the call gives it. A finishing tool may also be a working one."""
        mapped = [entry.get("name") for entry in self.tool_map.values()]
        working = [*tools.STANDARD, *mapped, *self.declared_tools, *(self.probe or {})]
        return tools.answer_in(call, self.finish, also_works=call.name in working)

    def window_found_full(self, before: Exchange) -> int | None:
        """If a scripted reply said that the window was full, it is no larger than that request."""
        for earlier in reversed(self.exchanges[: before.n - 1]):
            if earlier.is_turn and earlier.stop_reason == WINDOW_FULL:
                return earlier.request.size
        return None

    @property
    def models(self) -> list[str]:
        """Those that the agent asked for, in order."""
        asked = (exchange.request.model for exchange in self.exchanges)
        return list(dict.fromkeys(model for model in asked if model))

    @property
    def never_started(self) -> bool:
        """The deadline fell before its first request."""
        return self.exit == "timeout" and not self.exchanges

    @property
    def last_answer(self) -> Answer | None:
        """The answer to the last prompt, if the agent got that far."""
        return self.answers[-1] if len(self.answers) == len(self.prompts) else None

    @property
    def files_after(self) -> Files:
        return with_changes(self.files, self.changes)
