"""The scripted model. It knows only what a request tells it, and never who is calling."""

import asyncio
import json

from aiohttp import web

from compare.api import billing, compaction, encode, models, rules, server_tools
from compare.api.cache import Cache
from compare.api.decode import Decoder
from compare.api.errors import ApiError
from compare.api.messages import WINDOW_FULL, Request
from compare.api.parse import parse
from compare.api.raw import Json
from compare.gateway.halt import HaltError
from compare.gateway.model import Incoming
from compare.gateway.player import Player
from compare.gateway.reply import Reply
from compare.gateway.response import Response, error_response, json_response, reply_response
from compare.gateway.resumption import Resumer
from compare.gateway.script import Script
from compare.scenario.format import Step
from compare.scenario.samples import sample_input
from compare.scenario.tools import Call, to_agent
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
        self.resumer = Resumer()

    def admit(self, incoming: Incoming) -> None:
        exchange, request = incoming.exchange, incoming.exchange.request
        if incoming.parse_error:
            raise incoming.parse_error
        rules.check(exchange.body, request, exchange.headers)
        self.resumer.check(request)
        if script := self.script.of_kind(exchange.kind):
            self.leave_out_impossible_steps(script, request)
        window = self.window_for(exchange)
        if not compaction.is_due(request, window):
            rules.check_window(request, window)
        if exchange.kind == "turn" and not self.cut_call(request):
            self.check_script(exchange)

    def window_for(self, exchange: Exchange) -> int | None:
        return self.record.window_found_full(exchange) or self.window

    def cut_call(self, request: Request) -> Json | None:
        """The call that this request resumes, if it resumes one."""
        block = self.resumer.cut_block(request)
        return block if block and block["type"] == "tool_use" else None

    def leave_out_impossible_steps(self, script: Script, request: Request) -> None:
        """A pause needs a server tool, and a window that the API compacts does not fill."""
        while step := script.steps.next:
            if step.stop == "pause_turn" and not server_tools.first_offered(request):
                self.record.pause_left_out = True
                if step.all_calls() or len(script.steps.items) == 1:
                    return  # It is played, but as an ordinary reply.
            elif step.stop == WINDOW_FULL and compaction.is_due(request, request.size - 1):
                self.window = request.size - 1
            else:
                return
            script.leave_out()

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
        content, details = {"content": reply.content}, self.resumer.stop_details(reply)
        compacted = self.record.decoder.compacted(exchange.body, content)
        said = None if will_be_cut else reply.decoded()
        usage = billing.usage_for(request, said, reply.hidden_thinking, self.cache, compacted)
        id = f"msg_scripted_{exchange.n:04d}"
        message = encode.reply(id, request.model, reply.content, reply.stop, usage, details)
        return reply_response(message, request.options.streams, reply.resumed)

    def write(self, reply: Reply) -> None:
        request, script = reply.request, self.script.of_kind(reply.exchange.kind)
        if request.options.max_tokens == 0:  # It only warms the cache.
            reply.stop = "max_tokens"
            return
        if compaction.is_due(request, self.window_for(reply.exchange)):
            self.compact(reply)
            if reply.stop == "compaction":
                return
        reply.resume(self.resumer.cut_block(request))
        if script and self.cut_call(request):
            self.finish_call(reply, script)
        elif script is self.script:
            self.player.play(reply)
        elif script and script.steps.next:
            Player(self.record, script).play(reply)
        else:
            self.write_aside(reply)

    def compact(self, reply: Reply) -> None:
        request, is_child = reply.request, reply.exchange.kind == "child"
        task = f"{request.messages[0].text}\n" if is_child else ""
        reply.compact(task + self.player.knowledge.notes(request))
        rules.check_window(reply.request, self.window_for(reply.exchange))
        if request.options.compaction and request.options.compaction.then_stops:
            reply.stop = "compaction"

    def finish_call(self, reply: Reply, script: Script) -> None:
        """If the script's next step makes that call again, this reply stands for it."""
        reply.stop = "tool_use"
        again, offered = (script.steps.next or Step()).all_calls(), reply.request.tool_names
        names = [to_agent(call, self.record.tool_map, offered).name for call in again]
        script.keeps_step = names != [reply.content[0]["name"]]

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
