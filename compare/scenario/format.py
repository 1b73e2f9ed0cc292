"""The scenario format. scenarios/schema.json is generated from these models."""

import base64
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from compare.api.raw import as_object
from compare.scenario import placeholders
from compare.scenario.own_tools import OwnTools, keep_text_in_calls
from compare.scenario.paths import Inside
from compare.scenario.settings import UserSettings
from compare.scenario.tools import STANDARD, Call
from compare.scenario.yaml.document import Plain, typed
from compare.scenario.yaml.validation import OneOrMore, Pattern, Patterns, Strict, Texts, listed
from handrolled.settings import Settings

Calls = list[dict[str, dict[str, Any]]]
StopReason = Literal[
    "end_turn",
    "stop_sequence",
    "tool_use",
    "max_tokens",
    "pause_turn",
    "refusal",
    "model_context_window_exceeded",
    "schema_enforcement_failed",
]


def count_or_forever(value: Any) -> int | str:
    if value == "forever":
        return "forever"
    if not str(value).isdecimal() or int(value) < 1:
        raise ValueError(f"expected a whole number from 1, or 'forever', found {value!r}.")
    return int(value)


def not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("expected some text, found none.")
    return text


def plain_base64(text: str) -> str:
    try:
        return base64.b64encode(base64.b64decode("".join(text.split()), validate=True)).decode()
    except ValueError:
        raise ValueError("expected base64.") from None


def list_of_calls(value: Any) -> Calls:
    """The standard tools take only text, so there an unquoted number is text too."""
    found = []
    for call in listed(value):
        if not isinstance(call, dict) or len(call) != 1:
            raise ValueError("expected {tool: {argument: value}}, or a list of those.")
        ((name, given),) = call.items()
        if given is None:
            given = {}
        if not isinstance(given, dict):
            raise ValueError(f"expected the arguments of {name} as {{argument: value}}.")
        texts = STANDARD.get(name, ())
        input = {}
        for key, item in given.items():
            is_text = key in texts and (item is None or isinstance(item, Plain))
            input[key] = str(item or "") if is_text else typed(item)
        found.append({name: input})
    return found


Times = Annotated[
    Any, PlainValidator(count_or_forever, json_schema_input_type=int | Literal["forever"])
]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
OneCall = dict[str, dict[str, Any] | None]


class File(Strict):
    text: str | None = None
    times: int = Field(default=1, ge=1)
    """How often `text` is repeated."""
    base64: Annotated[str, AfterValidator(plain_base64)] | None = None
    link: str | None = None
    """A symbolic link's target, which must be in the trial's folder."""
    folder: Literal[True] | None = None
    executable: bool = False

    @model_validator(mode="after")
    def one_kind(self) -> Self:
        if [self.text, self.base64, self.link, self.folder].count(None) != 3:
            raise ValueError("expected text, or exactly one of text, base64, link and folder.")
        if self.times != 1 and self.text is None:
            raise ValueError("`times` repeats `text`, and there is none.")
        return self


def file_entry(value: Any) -> Any:
    if isinstance(value, dict):
        return {**value, "folder": typed(value["folder"])} if "folder" in value else value
    if isinstance(value, list):
        raise ValueError("expected text, found a list. Put text in quotes if it starts with [.")
    return {"text": "" if value is None else value}


class Limits(Strict):
    max_turns: int = Field(default=Settings.max_turns, ge=1)
    """For each prompt."""
    seconds: Seconds | None = None
    """For the whole trial. By default 60 when scripted, and 600 when live."""
    max_tokens: int = Field(default=Settings.max_tokens, ge=1)
    context_window: int | None = Field(default=None, ge=1)
    """In tokens. By default the model's own."""
    request_seconds: Seconds = Settings.request_seconds
    tool_seconds: Seconds = Settings.tool_seconds
    cost_usd: float | None = Field(default=None, gt=0)


class Fault(Strict):
    status: int | None = Field(default=None, ge=400, le=599)
    retry_after: float | None = Field(default=None, ge=0)
    message: str | None = None
    """The wording of the error."""
    stall: Seconds | None = None
    drop: Literal["before", "midway", "eof", "error_event"] | None = None
    after: Literal["call"] | None = None
    """In a stream, the stall or the drop comes once the first call has arrived whole."""
    times: Times = 1
    seconds: Seconds | None = None
    """After its `times`, the error goes on until the agent's last five waits add up to this."""

    @model_validator(mode="after")
    def one_kind(self) -> Self:
        if [self.status, self.stall, self.drop].count(None) != 2:
            raise ValueError("expected exactly one of status, stall and drop.")
        if self.status is None and (self.retry_after is not None or self.message or self.seconds):
            raise ValueError("retry_after, message and seconds go with a status.")
        if self.after and (self.status or self.drop == "before"):
            raise ValueError("`after` goes with a stall, or with a drop other than `before`.")
        return self


class Step(Strict):
    """One reply of the scripted model."""

    prompt: int | None = Field(default=None, ge=1)
    """This step opens the steps for that prompt."""
    faults: Annotated[list[Fault], BeforeValidator(listed, Fault | list[Fault])] = []
    find: dict[str, Pattern] = {}
    """Facts to look up in the request, for use as ${name} in this step."""
    otherwise: list["Step"] = Field(default=[], alias="else")
    """If a fact is missing: play these steps, once, and then look again."""
    child: list["Step"] = []
    """The replies in the conversation of the subagent that this step's call starts."""
    think: str | None = None
    blocks: Annotated[list[dict[str, Any]], BeforeValidator(typed)] = []
    """Content blocks in the API's own form, which come before `say` and `call`."""
    say: str = ""
    call: Annotated[Calls, BeforeValidator(list_of_calls, OneCall | list[OneCall])] = []
    stop: StopReason | None = None
    times: Times = 1

    @model_validator(mode="after")
    def makes_sense(self) -> Self:
        if self.otherwise and not self.find:
            raise ValueError("`else` is played when a fact is missing, so it needs a `find`.")
        if self.child and len(self.all_calls()) != 1:
            raise ValueError(
                "`child` is the conversation that a call starts, so it needs one call."
            )
        for block in self.blocks:
            if "type" not in block or (block["type"] == "tool_use" and "name" not in block):
                raise ValueError("each of `blocks` needs a `type`, and a tool_use a `name`.")
        if odd := [name for name in self.find if not re.fullmatch(r"\w+", name)]:
            raise ValueError(f"expected letters, digits and _ in the fact's name '{odd[0]}'.")
        return self

    def names_used(self) -> list[str]:
        """Each ${name} in the reply."""
        return placeholders.names_in([self.think, self.blocks, self.say, self.call])

    def all_calls(self) -> list[Call]:
        uses = [block for block in self.blocks if block["type"] == "tool_use"]
        in_blocks = [Call(str(block["name"]), as_object(block.get("input"))) for block in uses]
        return in_blocks + [Call(name, input) for call in self.call for name, input in call.items()]

    def with_alternatives(self) -> list["Step"]:
        """This step, with all those under its `else` and its `child`."""
        before = [inner for step in self.otherwise for inner in step.with_alternatives()]
        return [
            *before,
            self,
            *(inner for step in self.child for inner in step.with_alternatives()),
        ]


class FileCheck(Strict):
    """With no keys, the file only has to exist."""

    contains: Texts = []
    equals: str | None = None
    matches: Patterns = []
    absent: bool = False

    @model_validator(mode="before")
    @classmethod
    def fill_blanks(cls, given: Any) -> Any:
        """Nothing after the path means that it exists, and nothing after `equals` no text."""
        if isinstance(given, dict) and given.get("equals", "") is None:
            return given | {"equals": ""}
        return {} if given is None else given

    @model_validator(mode="after")
    def possible(self) -> Self:
        if self.absent and (self.contains or self.matches or self.equals is not None):
            raise ValueError("a file that is absent has no content to check.")
        return self


class Expect(Strict):
    answer_contains: Texts = []
    answer_matches: Patterns = []
    answer_lacks: Texts = []
    files: dict[Inside, FileCheck] = {}
    calls: dict[str, Annotated[int, Field(ge=0)]] = {}
    """How often each tool runs. A call that the agent blocks does not count."""


class Task(Strict, title="agent-compare scenario"):
    about: str = ""
    """One sentence to read out."""
    prompt: Annotated[
        list[Annotated[str, AfterValidator(not_blank)]], Field(min_length=1), OneOrMore
    ]
    """What the user asks. A list is several turns, in order."""
    system: str | None = None
    """The bundled agents' system prompt, in place of their own."""
    tools: OwnTools | None = None
    """The bundled agents' tools, in place of the four standard ones."""
    files: dict[
        Inside, Annotated[File, BeforeValidator(file_entry, str | float | File | None)]
    ] = {}
    workspace: str | None = None
    """A folder beside the scenario, which is copied. `files` are laid over it."""
    settings: UserSettings = UserSettings()
    before_prompt: dict[int, Literal["interrupt", "restart"]] = {}
    """What the user does before a later prompt: interrupt a running tool, or end the process."""
    limits: Limits = Limits()
    live_limits: Limits | None = None
    """Laid over `limits` in a live run, where replies take time."""
    script: Annotated[list[Step], Field(min_length=1)] | None = None
    """The scripted model's replies. Without them the scenario is live-only."""
    expect: Expect = Expect()

    @model_validator(mode="before")
    @classmethod
    def read_calls_by_their_schemas(cls, given: Any) -> Any:
        if isinstance(given, dict):
            keep_text_in_calls(given.get("script"), as_object(given.get("tools")))
        return given

    def limits_for(self, live: bool) -> Limits:
        if live and self.live_limits:
            return self.limits.model_copy(update=self.live_limits.model_dump(exclude_unset=True))
        return self.limits
