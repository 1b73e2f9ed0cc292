"""stop_mismatch: go by what a reply holds, and not only by its stop reason."""

from anthropic.types import Message

from handrolled.loop import Loop, calls_in

NO_CALL = "Your last reply held no tool call. Please go on with the task."


class Upgrade(Loop):
    def ask_model(self) -> Message:
        reply = super().ask_model()
        if reply.stop_reason == "tool_use" and not calls_in(reply):
            self.messages.append({"role": "user", "content": NO_CALL})
            reply = super().ask_model()
        return reply

    def wants_tools(self, reply: Message) -> bool:
        is_whole = reply.stop_reason in ("tool_use", "end_turn")
        return is_whole and bool(calls_in(reply))
