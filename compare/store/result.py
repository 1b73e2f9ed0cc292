"""A trial's result: one item of `trials` in `--format json`."""

from dataclasses import asdict, dataclass, field
from typing import Literal, NamedTuple, get_args

from compare.api.raw import Json
from compare.api.usage import Tokens

Verdict = Literal["handled", "reported", "missed"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)  # Best first.
VOID = ("skipped", "error")  # The outcomes that say nothing about the agent.


class TrialKey(NamedTuple):
    scenario: str
    agent: str
    repeat: int

    @property
    def file_stem(self) -> str:
        """An agent's name can hold a path, as handrolled+./mine.py does."""
        return f"{self.agent.replace('/', '%2F')}.{self.repeat}"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    evidence: str
    requests: list[int]

    @property
    def badness(self) -> int:
        return VERDICTS.index(self.verdict)


@dataclass(frozen=True)
class Resources:
    """What the agent's processes took. These vary, so nothing is ever judged by them."""

    startup_seconds: float | None = None
    cpu_seconds: float | None = None
    peak_memory_mb: float | None = None


@dataclass(frozen=True)
class Imports:
    """What a bundled agent's libraries take to load. A process pays it once, for any number of
    tasks, so it is not in a trial's resources."""

    cpu_seconds: float
    memory_mb: float


@dataclass(frozen=True)
class Trial:
    scenario: str
    agent: str
    repeat: int
    outcome: str
    reason: str | None
    answer: str
    turns: int
    requests: int
    side_calls: int
    tool_calls: int
    tokens: Tokens
    cost_usd: float | None
    seconds: float
    claimed: dict[str, int | None]  # The turns and tokens that the agent itself counted.
    mechanics: dict[str, Finding]
    detail: str = ""  # Why it did not pass, in words.
    overhead: dict[str, int] = field(default_factory=dict)  # Estimated tokens before the task.
    borrowed_cache: int = 0  # Tokens read from a cache that this trial had not written.
    cold_cost_usd: float | None = None  # The cost if it had written them itself.
    unreported: int = 0  # Live requests whose usage the API did not give in full.
    models: list[str] = field(default_factory=list)  # Those that the agent asked for.
    unclear: dict[str, str] = field(default_factory=dict)  # Why a mechanic got no verdict.
    warm_cost_usd: float | None = None  # The cost just after another task of the same agent.
    resources: Resources = Resources()
    imports: Imports | None = None
    stopped_for: str | None = None  # If its scenario made it `incomplete`: by which mechanic.
    control: str = ""  # What went wrong in the agent's control trial, if anything did.
    rules: str = ""  # A fingerprint of the code that judged it.

    @property
    def key(self) -> TrialKey:
        return TrialKey(self.scenario, self.agent, self.repeat)

    @property
    def counts(self) -> bool:
        """Whether the outcome says anything about the agent."""
        return self.outcome not in VOID and self.reason != "script_exhausted"

    @property
    def settled(self) -> bool:
        """False if the workbench or the cap cut it short, so that it is still to be run."""
        return self.outcome != "error" and self.reason != "spending_cap"

    def as_json(self) -> Json:
        return asdict(self)
