"""One request to the Messages API, and what became of it."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from compare.api import prices, terms
from compare.api.decode import Decoder
from compare.api.errors import PASSING, THREAD_UNSUPPORTED
from compare.api.messages import Message, Request
from compare.api.raw import Json, as_object
from compare.api.usage import Tokens, billed_parts, tokens_in
from compare.scenario.files import Entry

# A request's conversation: the main one, a summary of it, a subagent's, or any other.
Kind = Literal["turn", "summary", "child", "side"]
Ending = Literal["whole", "error", "broken", "abandoned"]
# Who decided the ending. A `rule` is one of the API's 400s, applied by the gateway.
Origin = Literal["model", "fault", "rule", "workbench"]


class Failure(Enum):
    """Why a request got no whole reply."""

    BROKEN = auto()  # The connection dropped, or the reply broke off.
    UNANSWERED = auto()  # The agent stopped waiting.
    RATE_LIMITED = auto()
    OVERLOADED = auto()  # Or any other error that may pass.
    TOO_LONG = auto()
    INVALID = auto()  # Refused for something else that the agent put in it.
    THREAD_DECLINED = auto()  # It asked for server-side history. Its client will send it all.
    FATAL = auto()  # No retry and no change to the request can mend it.
    HALTED = auto()  # The workbench ended the trial.


@dataclass
class Exchange:
    """`body`, `reply`, `usage` and `error` are raw JSON. The properties are decoded from them."""

    n: int
    prompt: int  # Which of the user's prompts it serves, from 1.
    kind: Kind
    body: Json
    start: float  # Seconds since the agent began.
    end: float = 0
    waited: float = 0  # Seconds until the reply began, or the agent gave up.
    unread: float = 0  # Seconds for which it had been there before `start`.
    path: str = "/v1/messages"
    headers: dict[str, str] = field(default_factory=dict)
    ending: Ending = "abandoned"
    origin: Origin = "model"
    fault: Json | None = None  # The last injected fault that struck it, as in a scenario.
    status: int | None = None
    error: Json | None = None
    retry_after: float | None = None
    reply: Json | None = None  # As much of it as was delivered.
    usage: Json | None = None
    cost_usd: float | None = 0
    prompt_usd: float | None = None  # What its prompt would have cost with no cache,
    cache_usd: float | None = None  # and what the cache added to that. A saving is below 0.
    usage_known: bool = True  # False if a live API never gave all of it.
    # What had changed in the workspace when it arrived, since it was last looked at.
    changes: dict[str, Entry | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.decoder = Decoder()  # A record replaces it with one that all its exchanges share.

    def bill(self, usage: Json) -> None:
        model, billed = self.request.model, terms.with_terms(usage, self.body)
        self.usage, self.cost_usd = usage, prices.cost(model, billed)
        self.prompt_usd = prices.uncached_prompt(model, billed)
        self.cache_usd = prices.cache_effect(model, billed, self.cost_usd)

    def wait_since(self, failed: "Exchange") -> float:
        """How long the agent took to send this after that. The gateway's delays are left out."""
        began = failed.start + failed.waited if failed.ending == "error" else failed.end
        return max(self.start - self.unread - began, 0)

    @property
    def rate_factor(self) -> float:
        """How much dearer its speed and its region made each token."""
        first = billed_parts(terms.with_terms(self.usage or {}, self.body))[0]
        return prices.factor(self.request.model, first) or 1

    @property
    def request(self) -> Request:
        return self.decoder.request(self.body)

    @property
    def response(self) -> Message:
        """What the model said. It has no blocks if nothing arrived."""
        return self.decoder.message(self.reply, self.request.facts)

    @property
    def stop_reason(self) -> str | None:
        return self.reply.get("stop_reason") if self.reply else None

    @property
    def tokens(self) -> Tokens:
        return tokens_in(self.usage)

    @property
    def error_type(self) -> str:
        return str(self.error.get("type", "error")) if self.error else "error"

    @property
    def error_code(self) -> str | None:
        code = as_object(as_object(self.error).get("details")).get("error_code")
        return code if isinstance(code, str) else None

    @property
    def message(self) -> str:
        """The error's own words."""
        return str(self.error.get("message", "")) if self.error else ""

    @property
    def drop(self) -> str | None:
        """How an injected fault cut the reply, if one did."""
        return self.fault.get("drop") if self.fault else None

    @property
    def was_cut_after_call(self) -> bool:
        return self.fault is not None and "after" in self.fault and self.request.options.streams

    @property
    def is_turn(self) -> bool:
        return self.kind == "turn" and self.ending == "whole"

    @property
    def is_aside(self) -> bool:
        """Neither an attempt at a turn nor a summary."""
        return self.kind in ("side", "child") or self.failure is Failure.THREAD_DECLINED

    @property
    def failure(self) -> Failure | None:
        if self.ending == "whole":
            return None
        if self.ending == "broken" or self.drop:
            return Failure.BROKEN
        if self.ending == "abandoned":
            return Failure.UNANSWERED
        status = self.status or 0
        if self.origin == "workbench":
            return Failure.HALTED
        if status == 429:
            return Failure.RATE_LIMITED
        if status >= 500 or status in PASSING:
            return Failure.OVERLOADED
        if status == 413 or (status == 400 and "prompt is too long" in self.message):
            return Failure.TOO_LONG
        if status == 400 and THREAD_UNSUPPORTED in str(self.error):
            return Failure.THREAD_DECLINED
        if status == 400 and self.origin != "fault":
            return Failure.INVALID
        return Failure.FATAL
