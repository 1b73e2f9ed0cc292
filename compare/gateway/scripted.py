"""The scripted model. It knows only what a request tells it, and never who is calling."""

import asyncio
import json

from aiohttp import web

from compare.api import billing, encode, models, rules
from compare.api.cache import Cache
from compare.api.decode import Decoder
from compare.api.errors import ApiError
from compare.api.parse import parse
from compare.gateway.halt import HaltError
from compare.gateway.model import Incoming
from compare.gateway.player import Player
from compare.gateway.reply import Reply
from compare.gateway.response import Response, error_response, json_response, reply_response
from compare.gateway.script import Script
from compare.scenario.samples import sample_input
from compare.scenario.tools import Call
from compare.store.exchange import Exchange
from compare.store.record import Record

SIDE_REPLY = "Scripted reply to a side call."
RUNAWAY = 60  # Repeats of an endless step or fault, beyond the turn limit, that end a trial.


class ScriptedModel:
    def __init__(self, record: Record, script: Script, window: int | None) -> None:
        """`window` is the scenario's own, if it sets one."""
        self.record = record
        self.script = script
        self.window = window
        self.player = Player(record, script)
        self.cache = Cache()

    def admit(self, incoming: Incoming) -> None:
        exchange = incoming.exchange
        if incoming.parse_error:
            raise incoming.parse_error
        last_turn = next((e for e in reversed(self.record.exchanges) if e.is_turn), None)
        last_stop = last_turn.stop_reason if last_turn else None
        rules.check(exchange.body, exchange.request, after_pause=last_stop == "pause_turn")
        rules.check_window(exchange.request, self.record.window_found_full(exchange) or self.window)
        if exchange.kind == "turn":
            self.check_script(exchange)

    def check_script(self, exchange: Exchange) -> None:
        if not self.script.steps.next:
            why = f"The script has no step left for request {exchange.n}."
            raise HaltError("incomplete", "script_exhausted", why)
        repeats = max(self.script.steps.endless_repeats, self.script.faults.endless_repeats)
        if repeats > self.record.limits.max_turns + RUNAWAY:
            raise HaltError("timeout", "runaway", f"It was stopped after {repeats} repeats.")

    async def respond(self, incoming: Incoming, will_be_cut: bool) -> Response:
        exchange, request = incoming.exchange, incoming.exchange.request
        reply = Reply(exchange, self.record)
        await asyncio.to_thread(self.write, reply)  # A scenario's patterns can be slow.
        said = None if will_be_cut else reply.decoded()
        usage = billing.usage_for(request, said, reply.hidden_thinking, self.cache)
        message_id = f"msg_scripted_{exchange.n:04d}"
        message = encode.reply(message_id, request.model, reply.content, reply.stop, usage)
        return reply_response(message, request.options.streams)

    def write(self, reply: Reply) -> None:
        child = self.script.child
        if reply.exchange.kind == "turn":
            self.player.play(reply)
        elif reply.exchange.kind == "child" and child and child.steps.next:
            Player(self.record, child).play(reply)
        else:
            self.write_aside(reply)

    def write_aside(self, reply: Reply) -> None:
        request = reply.request
        is_summary = reply.exchange.kind == "summary"
        said = self.player.knowledge.notes(request) if is_summary else SIDE_REPLY
        if request.options.forces_a_call and request.tools:
            tool = request.tool(request.options.forced_tool or "") or request.tools[0]
            reply.use(Call(tool.name, sample_input(tool.schema, said)))
        elif request.options.output_schema:
            reply.say(json.dumps(sample_input(request.options.output_schema, said)))
        else:
            reply.say(said)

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
