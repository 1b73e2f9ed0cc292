"""A trial's result: one item of `trials` in `--format json`."""

from dataclasses import asdict, dataclass, field

from compare.wire import Json

# Outcomes that say nothing about the agent.
VOID = ("skipped", "error")
VERDICTS = ("handled", "reported", "missed")  # Best first.


@dataclass(frozen=True)
class Finding:
    verdict: str
    evidence: str
    requests: list[int]


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0
    estimated: bool = True

    @property
    def total(self) -> int:
        return self.input + self.cache_write + self.cache_read + self.output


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
    claimed: dict[str, int | None]
    mechanics: dict[str, Finding]
    detail: str = ""  # Why it did not pass, in words.
    overhead: dict[str, int] = field(default_factory=dict)  # Estimated tokens before the task.
    borrowed_cache: int = 0  # Tokens read from a cache that this trial had not written.
    cold_cost_usd: float | None = None  # The cost had it written them itself.
    unreported: int = 0  # Live requests for which the API gave no usage.
    models: list[str] = field(default_factory=list)  # Those that the agent asked for.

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
