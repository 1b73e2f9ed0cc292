"""Play a script's next step, as a model that does what the request asks would."""

from compare.gateway.halt import HaltError
from compare.gateway.knowledge import Knowledge
from compare.gateway.reply import Reply
from compare.gateway.script import Script
from compare.scenario import files, tools, words
from compare.scenario.answers import finishing_input, json_flaw
from compare.scenario.format import Step
from compare.scenario.placeholders import fill
from compare.scenario.samples import sample_input
from compare.store.exchange import Exchange
from compare.store.record import Record

NOT_FOUND = "I could not find the fact '{}' in what I was given."
NO_TASK = "I cannot tell what I am being asked to do."
WAITING = "The helper is still at work. I will answer once it reports."
NEEDS_FINISH = "The agent forces a call on every turn. Name its finishing tool, as `finish`."
ONCE = {"faults": [], "times": 1, "prompt": None}


class Player:
    def __init__(self, record: Record, script: Script) -> None:
        self.record = record
        self.script = script
        self.knowledge = Knowledge(record, script.all_steps)

    def play(self, reply: Reply) -> None:
        step, request = self.script.steps.next or Step(), reply.request
        facts = self.knowledge.facts(step.find, request) if step.find else {}
        missing = [name for name in step.find if name not in facts]
        is_child = reply.exchange.kind == "child"
        self.script.keeps_step = False
        if not is_child and not self.knowledge.holds_task(request, reply.exchange.prompt):
            self.give_up(reply, NO_TASK)
        elif instead := self.detour(step, reply, is_missing_a_fact=bool(missing)):
            self.script.play_instead(instead)
            self.play(reply)
        elif missing and self.script.may_wait and not self.knowledge.heard_from_child(request):
            self.script.keeps_step = True  # Its subagent is working in the background.
            reply.say(WAITING)
        elif missing:
            self.give_up(reply, NOT_FOUND.format(missing[0]))
        else:
            self.script.gave_up = False
            self.write(step, reply, {"canary_path": f"{self.record.folder}/{files.CANARY}"} | facts)
            self.knowledge.read_by_probe |= reply.read_by_probe

    def detour(self, step: Step, reply: Reply, is_missing_a_fact: bool) -> list[Step]:
        """The steps to play in place of this one, if it cannot be played as it is."""
        request, tool_map = reply.request, self.record.tool_map
        if is_missing_a_fact:
            calls = [call for other in step.otherwise for call in other.all_calls()]
            can_try = not any(tools.is_lacking(c.name, tool_map, request.tool_names) for c in calls)
            again = step.model_copy(update=ONCE | {"otherwise": []})
            return [*step.otherwise, again] if step.otherwise and can_try else []
        if step.child and not tools.offered_name(
            step.all_calls()[0].name, tool_map, request.tool_names
        ):
            # With nobody to delegate to, the model does that work itself.
            return [inner for inner in step.child if inner.all_calls()] or self.skip()
        if self.breaks_enforced_schema(step, reply):
            return self.skip()
        if request.options.one_call_at_a_time and len(step.call) > 1:
            first = step.model_copy(update=ONCE | {"call": step.call[:1], "stop": None})
            return [
                first,
                Step(find=step.find, stop=step.stop).model_copy(update={"call": step.call[1:]}),
            ]
        forced = request.tool(request.options.forced_tool or "")
        wanted = [
            tools.offered_name(c.name, tool_map, request.tool_names) for c in step.all_calls()
        ]
        if forced and wanted and forced.name not in wanted:
            obeys = Step(call=[{forced.name: sample_input(forced.schema)}])
            return [obeys, step.model_copy(update=ONCE)]
        return []

    def skip(self) -> list[Step]:
        """The step after the next, to be played in the place of both."""
        steps = self.script.steps.items
        if len(steps) < 2:
            return []
        following = steps[1]
        del steps[1]
        return [following]

    def breaks_enforced_schema(self, step: Step, reply: Reply) -> bool:
        """Given a schema in `output_config`, the API lets the model say nothing that breaks it."""
        schema = reply.request.options.output_schema
        if not schema or not step.say or step.all_calls() or step.stop:
            return False
        said = fill(step.say, self.knowledge.facts(step.find, reply.request))
        return json_flaw(self.cut_text(reply.exchange) + said, schema) is not None

    def write(self, step: Step, reply: Reply, values: dict[str, str]) -> None:
        if step.think is not None:
            reply.think(fill(step.think, values))
        for block in fill(step.blocks, values):
            reply.add_block(block)
        said = fill(step.say, values)
        if said and not step.all_calls() and step.stop in (None, "end_turn"):
            return self.answer(reply, said)
        say = reply.note if step.all_calls() else reply.say
        say(said and self.lost_start(reply) + said)
        for written in step.call:
            ((name, input),) = written.items()
            offered = tools.offered_name(name, {}, reply.request.tool_names)
            tool = reply.request.tool(offered or "")
            reply.call(tools.Call(name, tools.filled(input, values, tool.schema if tool else {})))
        if step.stop == "pause_turn":
            reply.pause()
        elif step.stop:
            reply.stop = step.stop

    def give_up(self, reply: Reply, why: str) -> None:
        self.script.gave_up = True
        self.answer(reply, why)

    def answer(self, reply: Reply, said: str) -> None:
        """The final answer: through the agent's finishing tool if it has one, or else as text."""
        request, finish = reply.request, self.record.finish
        forced = request.tool(request.options.forced_tool or "")
        whole = self.cut_text(reply.exchange) + said
        name = finish and tools.offered_name(finish["name"], {}, request.tool_names)
        input = finish and finishing_input(finish, whole)
        if name and input is not None and request.lets_model_call:
            reply.use(tools.Call(name, input))
        elif forced:
            reply.use(tools.Call(forced.name, sample_input(forced.schema, whole)))
        elif request.options.forces_a_call:
            raise HaltError("skipped", "missing_tool", NEEDS_FINISH)
        else:
            reply.say(self.lost_start(reply) + said)

    def cut_text(self, exchange: Exchange) -> str:
        return "".join(self.cut_parts(exchange))

    def cut_parts(self, exchange: Exchange) -> list[str]:
        """The start of the answer, from the cut replies just before this request."""
        cut: list[Exchange] = []
        for turn in reversed([e for e in self.record.exchanges if e.is_turn]):
            if (
                turn.prompt != exchange.prompt
                or turn.stop_reason != "max_tokens"
                or turn.response.calls
            ):
                break
            # A reply that began afresh already holds the start.
            if not cut or not cut[0].response.text.startswith(turn.response.text):
                cut.insert(0, turn)
        return [turn.response.text for turn in cut if turn.response.text]

    def lost_start(self, reply: Reply) -> str:
        """Asked afresh after a cut, or held to a schema, the model starts its answer again."""
        parts, request = self.cut_parts(reply.exchange), reply.request
        if not parts or request.options.resume_token:
            return ""
        goes_on = words.holds(request.all_text(), parts[-1]) and not request.options.output_schema
        return "" if goes_on else "".join(parts)
