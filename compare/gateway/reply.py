"""Put a scripted reply together, block by block, in the terms of the agent that asked."""

from compare.api import encode, signatures, tokens
from compare.api.messages import Message
from compare.api.raw import Json
from compare.scenario import files, tools
from compare.store.exchange import Exchange
from compare.store.record import Record


class Reply:
    def __init__(self, exchange: Exchange, record: Record) -> None:
        self.exchange = exchange
        self.request = exchange.request
        self.record = record
        self.content: list[Json] = []
        self.stop = "end_turn"
        self.hidden_thinking = 0  # Tokens.
        self.read_by_probe: dict[str, str] = {}

    def decoded(self) -> Message:
        return self.record.decoder.message({"content": list(self.content)}, self.request.facts)

    def think(self, thought: str, redacted: bool = False) -> None:
        if not self.request.lets_model_think:
            return
        if redacted or not self.request.shows_thinking:
            self.hidden_thinking += round(tokens.of_text(thought, self.request.facts))
            thought = ""
        signature = signatures.sign(thought, self.request, self.decoded())
        self.content.append(
            encode.redacted(signature) if redacted else encode.thinking(thought, signature)
        )

    def say(self, words: str) -> None:
        if words:
            self.content.append(encode.text(words))

    def call(self, written: tools.Call, id: str | None = None) -> None:
        """A script's call. If the agent lacks that tool, its probe stands in."""
        record, offered = self.record, self.request.tool_names
        # By `search`, a scenario never means the `mcp__git__search` that it declares.
        others = set(record.declared_tools) - {written.name}
        offered = [t for t in offered if t not in others or tools.without_server(t) != written.name]
        id = id or self.next_id()
        if record.probe and tools.is_lacking(written.name, record.tool_map, offered):
            path = str(written.input.get("path"))
            self.read_by_probe[id] = files.text(record.files.get(path)) or ""
            self.use(tools.probe_for(written, record.probe, offered), id)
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
            case _:
                self.content.append(block)

    def next_id(self) -> str:
        calls = [block for block in self.content if block["type"] == "tool_use"]
        return f"toolu_scripted_{self.exchange.n:04d}_{len(calls):02d}"
