"""The scripted model. It knows only what a request tells it, and never who is calling."""

import asyncio

import regex
from aiohttp import web

from compare import patterns, tokens, toolmap, wire
from compare.gateway import prefix, replies, rules
from compare.gateway.model import Call, Halt
from compare.gateway.replies import Response
from compare.scenario.model import Step
from compare.wire import Json


class ScriptedModel:
    def __init__(self) -> None:
        self.cache = prefix.Cache()

    def admit(self, call: Call) -> None:
        session, body = call.session, call.exchange.body
        if call.unreadable:
            raise call.unreadable
        turns = (past for past in reversed(session.record.exchanges) if past.is_turn)
        rules.check(body, paused=next((t.stop_reason == "pause_turn" for t in turns), False))
        call.prefixes = prefix.prefixes(session.ruler.pieces(body))
        prefix.check_signatures(body, call.prefixes)
        session.check_window(body)
        if call.exchange.kind == "turn" and not session.position.steps.head:
            why = f"The script has no step left for request {call.exchange.n}."
            raise Halt("incomplete", "script_exhausted", why)

    async def respond(self, call: Call, broken: bool) -> Response:
        session, body = call.session, call.exchange.body
        stop = "end_turn"
        if call.exchange.kind == "side":
            content = [text("Scripted reply to a side call.")]
        elif call.exchange.kind == "summary":
            content = [text(await asyncio.to_thread(ideal_summary, call))]
        else:
            content, stop = await self.play(session.position.steps.head or Step(), call)
        usage = self.cache.bill(body, session.ruler.pieces(body), call.prefixes)
        # A broken reply is billed as far as the wire reported it.
        said = session.ruler.size({"messages": [{"role": "assistant", "content": content}]})
        written = 0 if broken else said
        message = {
            "id": f"msg_scripted_{call.exchange.n:04d}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "usage": usage | {"output_tokens": max(written, 1)},
            "content": content,
            "stop_reason": stop,
            "stop_sequence": None,
        }
        return replies.as_message(message, bool(body.get("stream")))

    async def play(self, step: Step, call: Call) -> tuple[list[Json], str]:
        session, body = call.session, call.exchange.body
        facts = await asyncio.to_thread(look_up, step.find, body) if step.find else {}
        if missing := [name for name in step.find if name not in facts]:
            call.gave_up = True
            return [
                text(f"I could not find the fact '{missing[0]}' in what I was given.")
            ], "end_turn"
        facts = session.names | facts
        content: list[Json] = []
        if thought := wire.fill(step.think, facts):
            signature = prefix.sign(call.prefixes[-1], thought)
            content.append({"type": "thinking", "thinking": thought, "signature": signature})
        if said := wire.fill(step.say, facts):
            content.append(text(said))
        for index, written in enumerate(step.call):
            ((name, input),) = wire.fill(written, facts).items()
            name, input = toolmap.to_agent(name, input, session.record.tool_map, wire.tools(body))
            id = f"toolu_scripted_{call.exchange.n:04d}_{index:02d}"
            content.append({"type": "tool_use", "id": id, "name": name, "input": input})
        return content, step.stop or ("tool_use" if step.call else "end_turn")

    async def count_tokens(self, request: web.Request, raw: bytes) -> Response:
        body, unreadable = rules.parse(raw)
        if unreadable:
            return unreadable.response()
        return replies.as_json({"input_tokens": tokens.Ruler().size(body)})

    def settle(self, call: Call, usage_is_final: bool) -> None:
        """Nothing is owed for a scripted reply."""


def text(said: str) -> Json:
    return {"type": "text", "text": said}


def look_up(find: dict[str, str], body: Json) -> dict[str, str]:
    told, facts = list(wire.told(body)), {}
    for name, pattern in find.items():
        if found := last_in(pattern, told):
            facts[name] = (found[1] or "") if found.re.groups else found[0]
    return facts


def last_in(pattern: str, told: list[str]) -> "regex.Match[str] | None":
    return next(filter(None, (patterns.last_match(pattern, part) for part in reversed(told))), None)


def ideal_summary(call: Call) -> str:
    """Keeps exactly what later steps need, of what this request still holds."""
    told = list(wire.told(call.exchange.body))
    asked = [p for p in call.session.record.prompts if any(p.strip() in part for part in told)]
    wanted = dict.fromkeys(p for step in call.session.position.script for p in step.find.values())
    facts = [found[0] for pattern in wanted if (found := last_in(pattern, told))]
    return "\n".join(["<summary>", "(An ideal summary, scripted.)", *asked, *facts, "</summary>"])
