"""The scripted model. It knows only what a request tells it, and never who is calling."""

import asyncio
from dataclasses import dataclass

import regex
from aiohttp import web

from compare.api import billing, encode, models, rules, signatures, tokens
from compare.api.cache import Cache
from compare.api.decode import Decoder
from compare.api.errors import ApiError
from compare.api.messages import Request
from compare.api.parse import parse
from compare.api.raw import Json
from compare.gateway.halt import HaltError
from compare.gateway.model import Incoming
from compare.gateway.response import Response, error_response, json_response, reply_response
from compare.gateway.script import Script
from compare.scenario import files, patterns, tools
from compare.scenario.format import Step
from compare.scenario.placeholders import fill
from compare.store.exchange import Exchange
from compare.store.record import Record

SIDE_REPLY = "Scripted reply to a side call."
NOT_FOUND = "I could not find the fact '{}' in what I was given."


@dataclass
class Reply:
    content: list[Json]
    stop: str = "end_turn"
    hidden_thinking: int = 0  # Tokens.


class ScriptedModel:
    def __init__(self, record: Record, script: Script, window: int | None) -> None:
        """`window` is the scenario's own, if it sets one."""
        self.window = window
        self.record = record
        self.script = script
        self.cache = Cache()

    def admit(self, incoming: Incoming) -> None:
        exchange = incoming.exchange
        if incoming.parse_error:
            raise incoming.parse_error
        last_turn = next((e for e in reversed(self.record.exchanges) if e.is_turn), None)
        after_pause = last_turn is not None and last_turn.stop_reason == "pause_turn"
        rules.check(exchange.body, exchange.request, after_pause)
        rules.check_window(exchange.request, self.window)
        if exchange.kind == "turn" and not self.script.steps.next:
            why = f"The script has no step left for request {exchange.n}."
            raise HaltError("incomplete", "script_exhausted", why)

    async def respond(self, incoming: Incoming, will_be_cut: bool) -> Response:
        exchange, request = incoming.exchange, incoming.exchange.request
        if exchange.kind == "side":
            reply = Reply([encode.text(SIDE_REPLY)])
        elif exchange.kind == "summary":
            reply = Reply([encode.text(await asyncio.to_thread(self.ideal_summary, request))])
        else:
            reply = await self.play(self.script.steps.next or Step(), exchange)
        said = self.record.decoder.message({"content": reply.content}, request.facts)
        usage = billing.usage_for(
            request, None if will_be_cut else said, reply.hidden_thinking, self.cache
        )
        message_id = f"msg_scripted_{exchange.n:04d}"
        message = encode.reply(message_id, request.model, reply.content, reply.stop, usage)
        return reply_response(message, request.options.streams)

    async def play(self, step: Step, exchange: Exchange) -> Reply:
        request = exchange.request
        facts = await asyncio.to_thread(find_facts, step.find, request) if step.find else {}
        missing = [name for name in step.find if name not in facts]
        self.script.gave_up = bool(missing)
        if missing:
            return Reply([encode.text(NOT_FOUND.format(missing[0]))])

        values = {"canary_path": f"{self.record.folder}/{files.CANARY}"} | facts
        content, hidden_thinking = [], 0
        thought = fill(step.think, values)
        if thought and request.lets_model_think:
            if not request.shows_thinking:
                hidden_thinking, thought = round(tokens.of_text(thought, request.facts)), ""
            content.append(encode.thinking(thought, signatures.sign(thought, request)))
        if said := fill(step.say, values):
            content.append(encode.text(said))
        for index, written in enumerate(step.call):
            ((name, input),) = fill(written, values).items()
            call = tools.to_agent(tools.Call(name, input), self.record.tool_map, request.tool_names)
            content.append(encode.tool_use(f"toolu_scripted_{exchange.n:04d}_{index:02d}", *call))
        return Reply(
            content, step.stop or ("tool_use" if step.call else "end_turn"), hidden_thinking
        )

    def ideal_summary(self, request: Request) -> str:
        """Keeps exactly what later steps need, of what this request still holds."""
        sources = request.sources()
        prompts = [p for p in self.record.prompts if any(p.strip() in text for text in sources)]
        wanted = dict.fromkeys(p for step in self.script.all_steps for p in step.find.values())
        facts = [found[0] for pattern in wanted if (found := last_match(pattern, sources))]
        lines = ["<summary>", "(An ideal summary, scripted.)", *prompts, *facts, "</summary>"]
        return "\n".join(lines)

    async def look_up(self, request: web.Request, raw: bytes) -> Response:
        if request.method == "GET":
            return describe_models(request.path.partition("/models")[2].strip("/"))
        body, error = parse(raw)
        if error:
            return error_response(error)
        return json_response({"input_tokens": Decoder(self.record.folder).request(body).size})

    def settle(self, incoming: Incoming, usage_is_final: bool) -> None:
        """Nothing is owed for a scripted reply."""


def describe_models(name: str) -> Response:
    """One model, or with no name, all that have a row to themselves."""
    if not name:
        rows = [row for row in models.MODELS if row is not models.OLDEST]
        return json_response(encode.page([encode.model_info(n, r) for r in rows for n in r.names]))
    if models.lookup(name) is models.UNKNOWN:
        return error_response(ApiError(404, f"model: {name}"))
    return json_response(encode.model_info(name, models.lookup(name)))


def find_facts(find: dict[str, str], request: Request) -> dict[str, str]:
    sources, facts = request.sources(), {}
    for name, pattern in find.items():
        if found := last_match(pattern, sources):
            facts[name] = (found[1] or "") if found.re.groups else found[0]
    return facts


def last_match(pattern: str, sources: list[str]) -> "regex.Match[str] | None":
    for text in reversed(sources):
        if found := patterns.last_match(pattern, text):
            return found
    return None
