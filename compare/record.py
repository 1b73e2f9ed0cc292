"""The record of a trial: all that the gateway and the runner saw. Every figure comes from it."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from compare import wire
from compare.stored import validated
from compare.wire import Json

Kind = Literal["turn", "summary", "side"]
Ending = Literal["whole", "error", "broken", "abandoned"]
Origin = Literal["model", "fault", "rule", "workbench"]


@dataclass
class Exchange:
    """One POST /v1/messages, and what became of it."""

    n: int
    prompt: int  # Which of the user's prompts it serves, from 1.
    kind: Kind
    body: Json
    start: float  # Seconds since the agent began.
    end: float = 0
    waited: float = 0  # Seconds until the reply began, or the agent gave up.
    path: str = "/v1/messages"
    headers: dict[str, str] = field(default_factory=dict)
    ending: Ending = "abandoned"
    origin: Origin = "model"  # Who decided the ending. A `rule` is one of the API's 400s.
    fault: Json | None = None  # The last injected fault that struck it.
    status: int | None = None
    error: Json | None = None
    retry_after: float | None = None
    reply: Json | None = None  # As much of it as was delivered.
    usage: Json | None = None
    cost_usd: float | None = 0
    usage_known: bool = True  # False if a live API never gave it.

    @property
    def is_turn(self) -> bool:
        return self.kind == "turn" and self.ending == "whole"

    @property
    def stop_reason(self) -> str | None:
        return (self.reply or {}).get("stop_reason")

    @property
    def message(self) -> str:
        return str((self.error or {}).get("message", ""))

    @property
    def too_long(self) -> bool:
        return self.status == 413 or (self.status == 400 and "prompt is too long" in self.message)

    @property
    def invalid(self) -> bool:
        """Refused for what the agent put in it, other than its size."""
        unprovoked = self.status == 400 and self.origin in ("rule", "model")
        return unprovoked and not self.too_long and not self.declined_thread

    @property
    def holds_history(self) -> bool:
        """False where the API keeps the history, and the request holds only what is new."""
        thread = self.body.get("thread")
        return not (isinstance(thread, dict) and thread.get("type") == "continue")

    @property
    def aside(self) -> bool:
        """Neither an attempt at a turn nor a summary."""
        return self.kind == "side" or self.declined_thread

    @property
    def declined_thread(self) -> bool:
        """A request for server-side history, which the client then repeats in full."""
        return self.status == 400 and "thread_unsupported_request" in str(self.error)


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
class Record:
    prompts: list[str]
    limits: Json
    exchanges: list[Exchange] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    # How the agent's process ended: returned, crashed, timeout, or stopped by the workbench.
    exit: str = "returned"
    # Why the workbench ended or voided the trial: [outcome, reason, detail].
    halted: list[str] | None = None
    crash: list[str] | None = None  # [reason, detail]
    stdout: str = ""  # What it printed for a prompt that it never answered.
    stderr: str = ""
    seconds: float = 0
    tool_map: Json = field(default_factory=dict)
    folder: str = ""  # Where the trial ran.
    canary: str = ""
    canary_intact: bool = True
    leftovers: list[str] = field(default_factory=list)
    # The workspace before, as entries of `compare.files`, and each that then differed.
    files: dict[str, Json] = field(default_factory=dict)
    changes: dict[str, Json | None] = field(default_factory=dict)
    setup: str = ""  # A fingerprint of the run's settings, which outlives a damaged run.json.

    @property
    def models(self) -> list[str]:
        """Those that the agent asked for, in order."""
        asked = (exchange.body.get("model") for exchange in self.exchanges)
        return list(dict.fromkeys(model for model in asked if isinstance(model, str)))

    def pack(self) -> Json:
        """For storage: history that requests repeat is kept once, and `files` with the scenario."""
        shared = Shared()
        exchanges = [
            vars(exchange) | {"body": shared.pack(exchange.body)} for exchange in self.exchanges
        ]
        answers = [vars(answer) for answer in self.answers]
        packed = vars(self) | {"exchanges": exchanges, "answers": answers, "shared": shared.values}
        del packed["files"]
        return packed

    @classmethod
    def unpack(cls, packed: Json, files: dict[str, Json]) -> "Record":
        exchanges = [
            {**item, "body": unpack_body(item["body"], packed["shared"])}
            for item in packed["exchanges"]
        ]
        return validated(cls, {**packed, "exchanges": exchanges, "files": files})


class Shared:
    """Keeps one copy of each message, system prompt and tool list."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._by_text: dict[str, int] = {}
        self._by_id: dict[int, int] = {}

    def index(self, value: Any) -> int:
        if id(value) in self._by_id:
            return self._by_id[id(value)]
        index = self._by_text.setdefault(json.dumps(value), len(self.values))
        if index == len(self.values):
            self._by_id[id(value)] = index
            self.values.append(value)
        return index

    def pack(self, body: Json) -> Json:
        """A list becomes a list of indexes, and any other value one index."""
        return {
            key: [self.index(item) for item in value]
            if key == "messages" and isinstance(value, list)
            else self.index(value)
            for key, value in body.items()
        }

    def share(self, body: Json, previous: Json) -> Json:
        """An equal body, made of the kept copies. Comparing with the last one is the quick way."""
        body = {
            k: previous[k] if k in previous and previous[k] == v else v for k, v in body.items()
        }
        if isinstance(history := body.get("messages"), list):
            pairs = zip(history, wire.messages(previous), strict=False)
            same = [old if old == new else new for new, old in pairs]
            body["messages"] = same + history[len(same) :]
        return unpack_body(self.pack(body), self.values)


def unpack_body(packed: Json, values: list[Any]) -> Json:
    return {
        key: [values[i] for i in index] if isinstance(index, list) else values[index]
        for key, index in packed.items()
    }
