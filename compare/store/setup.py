"""How a run was set up: the content of run.json."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from compare.api.raw import Json

FORMAT = 2


@dataclass(frozen=True)
class Listing:
    """A source file as it was when the run was made."""

    path: str
    text: str
    lines: int  # Of logic.
    mechanics: list[str] = field(default_factory=list)  # Those that an upgrade is for.
    needs: list[str] = field(default_factory=list)  # The upgrades that it builds on.
    is_one_setting: bool = False
    is_beta: bool = False  # It uses a beta of the API.


@dataclass(frozen=True)
class Code:
    """The source of a bundled agent, for the views to show."""

    main: Listing
    upgrades: dict[str, Listing]

    def upgrade_for(self, mechanic: str, beta: bool = False) -> str | None:
        for name, listing in self.upgrades.items():
            if mechanic in listing.mechanics and listing.is_beta == beta:
                return name
        return None


@dataclass(frozen=True)
class AgentSpec:
    """All that the runner and the views need to know of an agent, whatever its kind."""

    name: str
    family: str  # Which adapter runs it.
    options: Json = field(default_factory=dict)  # Only that adapter reads these.
    side: Literal["loop", "sdk"] | None = None  # Its part in "hand-roll or SDK?".
    package: str | None = None  # The package whose version is the agent's.
    upgrades: list[str] = field(default_factory=list)
    tool_map: Json = field(default_factory=dict)
    side_calls: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)  # Passed on from the user's shell.
    finish: Json | None = None
    probe: Json | None = None
    large_probe: Json | None = None
    restarts: bool = False  # It is started afresh for each prompt.
    is_foreign: bool = False  # Someone else's program: it is confined, and has a control trial.
    needs_sandbox: bool = False  # A bundled agent that could reach out of its trial.
    own_upgrades: list[Listing] = field(default_factory=list)  # Those from the user's files.
    settings_taken: list[str] = field(default_factory=list)  # By a command: see `settings`.
    untold: list[str] = field(default_factory=list)  # The limits that a command is not given.


@dataclass(frozen=True)
class Setup:
    format: int
    created: str
    mode: Literal["scripted", "live"]
    model: str
    upstream: str | None
    repeat: int
    versions: dict[str, str]
    sandbox: str | None
    agents: list[AgentSpec]
    scenarios: dict[str, Json]  # As in a scenario file, but `files` names a stored workspace.
    code: dict[str, Code]  # By family.
    programs: dict[str, str] = field(default_factory=dict)  # A fingerprint of each agent's source.
    notes: list[str] = field(default_factory=list)
    install_mb: dict[str, int] = field(default_factory=dict)  # By family.

    def identity(self) -> Json:
        """What must not change before the run is resumed, under the names that messages use."""
        found: Json = {
            "mode": self.mode,
            "model": self.model,
            "upstream": self.upstream,
            "repeat": self.repeat,
            "agents": [asdict(agent) for agent in self.agents],
            "versions": self.versions,
        }
        found |= {f"the program of {name}": digest for name, digest in self.programs.items()}
        return found | {f"scenario {name}": stored for name, stored in self.scenarios.items()}
