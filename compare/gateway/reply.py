"""Put a scripted reply together, block by block, in the terms of the agent that asked."""

from compare.api import encode, server_tools, signatures, tokens
from compare.api.messages import Message
from compare.api.raw import Json
from compare.scenario import files, tools
from compare.store.exchange import Exchange
from compare.store.record import Record

LONG_NOTE = 200  # Characters. The guides say only "longer than a sentence or two".


class Reply:
    def __init__(self, exchange: Exchange, record: Record) -> None:
        self.exchange = exchange
        self.request = exchange.request
        self.record = record
        self.content: list[Json] = []
        self.stop = "end_turn"
        self.hidden_thinking = 0  # Tokens.
        self.read_by_probe: dict[str, str] = {}
        self.resumed: Json | None = None  # The cut block of an earlier reply, which opens this one.

    def decoded(self) -> Message:
        return self.record.decoder.message({"content": list(self.content)}, self.request.facts)

    def compact(self, summary: str) -> None:
        """From here on, the model reads only this summary."""
        self.content.append(encode.summary(summary))
        compacted = self.record.decoder.compacted(self.exchange.body, {"content": self.content})
        self.request = compacted or self.request

    def resume(self, cut_block: Json | None) -> None:
        """Open with what the last reply left open: its cut block, or a server tool's result."""
        if call := server_tools.open_call(self.request.messages[-1]):
            self.content.append(server_tools.result(call))
        elif cut_block:
            self.resumed = cut_block
            self.content.append(dict(cut_block))

    def pause(self) -> None:
        """Only a call to a server tool can pause a turn. The script may have written its own."""
        call = server_tools.call(self.request, f"srvtoolu_scripted_{self.exchange.n:04d}")
        if call and not self.decoded().calls:
            self.content += [] if server_tools.open_call(self.decoded()) else [call]
            self.stop = "pause_turn"

    def note(self, words: str) -> None:
        """What the model writes before a call."""
        if len(words) > LONG_NOTE and self.request.facts.hides_long_notes:
            self.think(words, is_note=True)
        else:
            self.say(words)

    def think(self, thought: str, redacted: bool = False, is_note: bool = False) -> None:
        if not self.request.lets_model_think:
            return
        is_shown = self.request.shows_notes if is_note else self.request.shows_thinking
        if redacted or not is_shown:
            self.hidden_thinking += round(tokens.of_text(thought, self.request.facts))
            thought = ""
        since_summary = [block for block in self.content if block["type"] != "compaction"]
        so_far = self.record.decoder.message({"content": since_summary}, self.request.facts)
        signature = signatures.sign(thought, self.request, so_far)
        self.content.append(
            encode.redacted(signature) if redacted else encode.thinking(thought, signature)
        )

    def say(self, words: str) -> None:
        if self.resumed and self.resumed["type"] == "text" and len(self.content) == 1:
            self.content[0]["text"] += words
        elif words:
            self.content.append(encode.text(words))

    def call(self, written: tools.Call, id: str | None = None) -> None:
        """A script's call. If the agent lacks that tool, its probe stands in."""
        record, offered = self.record, self.request.tool_names
        # By `search`, a scenario never means the `mcp__git__search` that it declares.
        others = set(record.declared_tools) - {written.name}
        offered = [t for t in offered if t not in others or tools.without_server(t) != written.name]
        id = id or self.next_id()
        probe = record.probe_for(written) or record.probe
        if probe and tools.is_lacking(written.name, record.tool_map, offered):
            path = str(written.input.get("path"))
            self.read_by_probe[id] = files.text(record.files.get(path)) or ""
            self.use(tools.probe_for(written, probe, offered), id)
        else:
            self.use(tools.to_agent(written, record.tool_map, offered), id)

    def use(self, call: tools.Call, id: str | None = None) -> None:
        """A call that is already in the agent's terms."""
        self.content.append(encode.tool_use(id or self.next_id(), call.name, call.input))
        self.stop = "tool_use"

    def add_block(self, block: Json) -> None:
        """One of a step's `blocks`. Thinking is signed, and a call is put in the agent's terms."""
        match block:
            case {"type": "thinking" | "redacted_thinking" as kind}:
                self.think(str(block.get("thinking") or ""), redacted=kind == "redacted_thinking")
            case {"type": "tool_use", "name": name, "input": str(malformed)}:
                self.call(tools.Call(name, {}), block.get("id"))
                self.content[-1]["input"] = malformed
            case {"type": "tool_use", "name": name}:
                self.call(tools.Call(name, block.get("input") or {}), block.get("id"))
            case {"tool_use_id": id}:  # A server tool's result, in place of the one that we made.
                self.content = [b for b in self.content if b.get("tool_use_id") != id] + [block]
            case _:
                self.content.append(block)

    def next_id(self) -> str:
        calls = [block for block in self.content if block["type"] == "tool_use"]
        return f"toolu_scripted_{self.exchange.n:04d}_{len(calls):02d}"
